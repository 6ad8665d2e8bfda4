// `scan` and `forget`: which paths are in the graph.

import { resolve } from "node:path";
import { unique } from "../model/collections.ts";
import { InputError } from "../model/errors.ts";
import type { ImportedDocument, ImportedLog } from "../model/runs.ts";
import { type PathOptions, targetPattern } from "../sources/files/settings.ts";
import { isPostgresUrl, serverName } from "../sources/history/server-url.ts";
import { findProject, fromRoot, type ProjectOptions } from "../sources/project.ts";
import { findDialect } from "../sql/dialects.ts";
import { rootConfig } from "./configs.ts";
import { described, pathsDescribedBy } from "./import-documents.ts";
import { covers, ownersOf, requirePath } from "./plan.ts";
import type { Progress } from "./refresh.ts";
import type { ScanSummary } from "./summary.ts";
import { type Before, update } from "./update.ts";

export interface ScanOptions extends ProjectOptions, PathOptions {
  /** Files, folders or glob patterns. With none, the paths scanned before; failing those, `paths` or the root. */
  readonly paths?: readonly string[] | undefined;
  readonly onProgress?: Progress | undefined;
  /** The project root, for a store that was made somewhere else. */
  readonly root?: string | undefined;
  /** A configured path that does not exist is empty, as it may be at an earlier commit. */
  readonly mayLackPaths?: boolean;
}

export async function scan(options: ScanOptions = {}): Promise<ScanSummary> {
  const project = findProject(options);
  for (const pattern of options.targets ?? []) targetPattern(pattern);
  for (const schema of options.schema ?? []) requirePath(resolve(project.cwd, schema), schema);
  return update(project, options, async ({ root, scanPaths }) => {
    const stored = (path: string): string => fromRoot(root, resolve(project.cwd, path));
    // A path that was scanned before and is gone now is scanned, so that its files are retired.
    for (const path of options.paths ?? [])
      if (!scanPaths.has(stored(path))) requirePath(resolve(project.cwd, path), path);
    const scanning = options.paths?.length ? options.paths.map(stored) : await defaultPaths(root, scanPaths, options);
    const given = {
      dialect: options.dialect === undefined ? undefined : findDialect(options.dialect).name,
      schema: options.schema?.map(stored),
      targets: options.targets,
      crossCheck: options.crossCheck,
    };
    const changes = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
    const next = new Map(scanPaths);
    for (const path of scanning) next.set(path, { ...scanPaths.get(path), ...changes });
    return { command: "scan", scanning, scanPaths: next };
  });
}

async function defaultPaths(
  root: string,
  scanPaths: Before["scanPaths"],
  { mayLackPaths }: ScanOptions,
): Promise<string[]> {
  const config = await rootConfig(root);
  const configured = config?.paths.map((path) => fromRoot(root, resolve(root, path))) ?? [];
  for (const [at, path] of mayLackPaths ? [] : configured.entries())
    requirePath(resolve(root, path), `${config?.path}:${config?.lineOf("paths", at)}: ${path}`);
  const paths = unique([...scanPaths.keys(), ...configured]);
  return paths.length > 0 ? paths : ["."];
}

/** Takes a scanned path, a schema file or an import out of the current graph. */
export async function forget(paths: readonly string[], options: ProjectOptions = {}): Promise<ScanSummary> {
  const project = findProject(options);
  const removed: ImportedLog[] = [];
  let forgottenDocuments: ImportedDocument[] = [];
  const summary = await update(project, {}, async (before) => {
    const { root, scanPaths, inputs, logs, documents, openHistory } = before;
    const stored = (path: string): string =>
      path === "-"
        ? "standard input"
        : isPostgresUrl(path)
          ? serverName(path)
          : fromRoot(root, resolve(project.cwd, path));
    const forgetting = paths.map(stored);
    const isForgotten = (path: string): boolean => forgetting.some((forgotten) => covers(root, forgotten, path));
    const remaining = [...scanPaths].filter(([path]) => !isForgotten(path));
    const next = new Map(
      remaining.map(([path, own]) => [path, { ...own, schema: own.schema?.filter((schema) => !isForgotten(schema)) }]),
    );
    const given = [
      ...[...scanPaths].flatMap(([path, own]) => [path, ...(own.schema ?? [])]),
      ...[...logs.values(), ...documents].map(({ name }) => name),
    ];
    const around = (path: string): string[] => ownersOf(root, path, next.keys());
    for (const path of forgetting) {
      if (given.some((known) => covers(root, path, known))) continue;
      const [owner] = around(path);
      if (inputs.get(path)?.kind === "schema")
        throw new InputError(`${path} is listed under \`schema\` in lineage.yaml. Take it out there, and scan again.`);
      throw new InputError(
        owner === undefined
          ? `${path} has not been scanned or imported. These have: ${given.join(", ") || "none"}.`
          : `${path} is part of the scanned path ${owner}, and would come back. List it under \`exclude\` in lineage.yaml.`,
      );
    }
    const forgottenLogs = [...logs].filter(([, { name }]) => isForgotten(name));
    for (const [id, log] of forgottenLogs) {
      openHistory().remove(id);
      removed.push(log);
    }
    if (forgottenLogs.length > 0) openHistory().sweep();
    const replayUntil = forgottenLogs.length > 0 ? Number.POSITIVE_INFINITY : undefined;
    forgottenDocuments = documents.filter(({ name }) => isForgotten(name)).map(described);
    const kept = forgottenDocuments.length > 0 ? documents.filter(({ name }) => !isForgotten(name)) : undefined;
    // What a wider path takes in too stays, under that path's options.
    const scanning = unique([
      ...forgetting.flatMap(around),
      ...pathsDescribedBy(forgottenDocuments, { ...before, scanPaths: next }),
    ]);
    return { command: "forget", scanning, scanPaths: next, replayUntil, documents: kept };
  });
  return { ...summary, forgottenLogs: removed, forgottenDocuments };
}
