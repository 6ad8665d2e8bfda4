// dbt: the files of scanned projects, and the parts of imported manifests that no scan speaks for.

import { getOrAdd, unique } from "../../model/collections.ts";
import { digest } from "../../model/digest.ts";
import type { ScannedProject } from "../../project/scanned-project.ts";
import { findDialect } from "../../sql/dialects.ts";
import { SQL_FILE } from "../../text/file-kinds.ts";
import { inOrderMade, type Part } from "../documents.ts";
import type { PlannedInput, Source } from "../source.ts";
import { inBuildOrder } from "./build-order.ts";
import { factsOf } from "./facts.ts";
import type { ManifestPart } from "./manifest/read-manifest.ts";
import { manifestReader } from "./manifest/recognise.ts";
import { findProjects } from "./project/find-projects.ts";
import type { DbtMemo } from "./summary.ts";

export const dbtSource: Source<DbtMemo> = {
  name: "dbt",
  documents: manifestReader,
  async plan({ project, imports, stored }) {
    // Of two parts with one path, the later manifest's counts.
    const all = inOrderMade(imports.documents).flatMap(({ parts }) => parts);
    const parts = [...new Map(all.map((part) => [part.path, part])).values()];
    const known = unique([...stored.values()].flatMap(({ memo }) => memo?.folder ?? []));
    const projects = await findProjects(project, known, parts.filter(isManifestPart));
    // A manifest fills in for models that do not render, so its project is looked at again when it comes or goes.
    const described = new Set(imports.changedDocuments.map(({ subject }) => subject));
    const scanning = projects.filter((own) => own.isBeingScanned() || described.has(own.name));

    const files = new Map<string, PlannedInput<DbtMemo>>();
    for (const own of scanning) for (const input of own.plan(stored)) getOrAdd(files, input.path, () => input);
    for (const { path, memo } of stored.values()) {
      const own = projects.find(({ folder }) => folder === memo?.folder);
      if (memo && (own ? !scanning.includes(own) : project.scanned.isHeld(path)))
        getOrAdd(files, path, () => (own?.files.has(path) ? own.input(path, true) : gone(path)));
    }
    const isSuperseded = (part: Part): boolean =>
      files.has(part.path) ||
      (isManifestPart(part) && (projects.some((own) => own.supersedes(part)) || isScannedSql(part.path, project)));
    const standing = parts.filter((part) => !isSuperseded(part));
    const claims = (path: string): boolean =>
      !project.scanned.options.has(path) && projects.some((own) => own.claims(path));
    return {
      inputs: [
        ...inBuildOrder(standing, (part) => (isManifestPart(part) ? part.dbt.nodes : [])).map(plannedPart),
        ...files.values(),
      ],
      claims,
      handsOver: (path) => projects.some((own) => own.ignores(path)),
      setUp: scanning.flatMap((own) => own.setUp),
      summary(inputs) {
        const { paths, ignored } = projects.length > 0 ? project.scanned.find(SQL_FILE) : { paths: [], ignored: [] };
        const byDbt = [...paths, ...ignored].filter((path) => !files.has(path) && claims(path));
        const excluded = scanning.flatMap((own) => own.excluded).filter((path) => !SQL_FILE.test(path));
        return { dbt: scanning.map((own) => own.summary(inputs)), skipped: { byDbt, excluded } };
      },
    };
  },
};

function isManifestPart(part: Part): part is ManifestPart {
  return "dbt" in part;
}

/** A model's file that is scanned as plain SQL speaks for itself. */
function isScannedSql(path: string, project: ScannedProject): boolean {
  const isScanned = SQL_FILE.test(path) && project.scanned.ownersOf(path).length > 0 && !project.isExcluded(path);
  return isScanned && project.status(path) !== undefined;
}

function gone(path: string): PlannedInput<DbtMemo> {
  return { path, kind: "sql", held: true, fingerprint: () => "", read: () => undefined };
}

function plannedPart(part: Part): PlannedInput<DbtMemo> {
  const { path } = part;
  return {
    path,
    kind: "imported",
    readFirst: true,
    fingerprint: () => digest(part),
    read(catalog) {
      if (!isManifestPart(part)) return { facts: part.facts, steps: part.steps };
      const { nodes, compiled, dialect } = part.dbt;
      const sql = compiled && nodes.length === 1 ? nodes[0]?.queries[0]?.text : undefined;
      return { ...factsOf(nodes, path, { dialect: findDialect(dialect), defaults: {}, catalog }), dialect, sql };
    },
  };
}
