// `forget`: takes a scanned path, a schema file or an import out of the graph, and out of the store's bytes.

import { unique } from "../model/collections.ts";
import { InputError } from "../model/errors.ts";
import type { ImportedDocument, ImportedLog } from "../model/runs.ts";
import { findProject, type ProjectOptions } from "../project/location.ts";
import { covers } from "../project/scanned-paths.ts";
import { importName } from "./import.ts";
import { described } from "./import-documents.ts";
import type { ScanSummary } from "./summary.ts";
import { type Before, type StoreTarget, updateStore } from "./update-store.ts";

export async function forget(paths: readonly string[], options: ProjectOptions = {}): Promise<ScanSummary> {
  return forgetIn(findProject(options), paths);
}

export async function forgetIn(target: StoreTarget, paths: readonly string[]): Promise<ScanSummary> {
  const forgottenLogs: ImportedLog[] = [];
  let forgottenDocuments: ImportedDocument[] = [];
  const { summary } = await updateStore(target, "forget", (before) => {
    const { root, logs, documents, openHistory } = before;
    const forgetting = paths.map((path) => importName(path, target.cwd, root));
    const isForgotten = (path: string): boolean => forgetting.some((forgotten) => covers(root, forgotten, path));
    const scanPaths = new Map(
      [...before.scanPaths]
        .filter(([path]) => !isForgotten(path))
        .map(([path, own]) => [path, { ...own, schema: own.schema?.filter((schema) => !isForgotten(schema)) }]),
    );
    const around = (path: string): string[] => [...scanPaths.keys()].filter((other) => covers(root, other, path));
    for (const path of forgetting) requireKnown(path, before, around(path)[0]);
    for (const [id, log] of logs) {
      if (!isForgotten(log.name)) continue;
      openHistory().remove(id);
      forgottenLogs.push(log);
    }
    if (forgottenLogs.length > 0) openHistory().sweep();
    const changedDocuments = documents.filter(({ name }) => isForgotten(name));
    forgottenDocuments = changedDocuments.map(described);
    return {
      // What a wider path takes in too stays, under that path's options.
      scanning: unique(forgetting.flatMap(around)),
      scanPaths,
      replayUntil: forgottenLogs.length > 0 ? Number.POSITIVE_INFINITY : undefined,
      documents: changedDocuments.length > 0 ? documents.filter(({ name }) => !isForgotten(name)) : documents,
      changedDocuments,
      isForgotten,
    };
  });
  return { ...summary, forgottenLogs, forgottenDocuments };
}

/** `owner` is a scanned path that stays, and takes this one in. */
function requireKnown(
  path: string,
  { root, scanPaths, inputs, logs, documents }: Before,
  owner: string | undefined,
): void {
  const known = [
    ...[...scanPaths].flatMap(([scanned, own]) => [scanned, ...(own.schema ?? [])]),
    ...[...logs.values(), ...documents].map(({ name }) => name),
  ];
  if (known.some((other) => covers(root, path, other))) return;
  if (inputs.get(path)?.kind === "schema")
    throw new InputError(`${path} is listed under \`schema\` in lineage.yaml. Take it out there, and scan again.`);
  throw new InputError(
    owner === undefined
      ? `${path} has not been scanned or imported. These have: ${known.join(", ") || "none"}.`
      : `${path} is part of the scanned path ${owner}, and would come back. List it under \`exclude\` in lineage.yaml.`,
  );
}
