// The reading of an input that is one script of SQL.

import { type ColumnList, isComplete } from "../../model/dataset.ts";
import { isUnread } from "../../model/gap.ts";
import { datasetRef, splitName } from "../../resolve/names/table-names.ts";
import type { Catalog, ResolveOptions } from "../../resolve/resolved.ts";
import { redact } from "../../text/secrets/redact.ts";
import type { Reading, ReadingCounts } from "../source.ts";
import { readScript } from "./read-script.ts";
import { scriptFacts } from "./script-facts.ts";

/** SQL as a source hands it over. */
export interface Script extends Pick<ResolveOptions, "dialect" | "defaults" | "vars" | "target" | "crossCheck"> {
  readonly text: string;
}

export function readScriptInput(
  path: string,
  script: Script,
  catalog: Catalog,
): Omit<Reading, "memo"> & { readonly counts: ReadingCounts } {
  const { dialect, target } = script;
  // The tables whose columns are all known, by the catalog or by the script's own CREATE.
  const defined = new Set<string | undefined>();
  const columns: Catalog["columns"] = (table): ColumnList | undefined => {
    const known = catalog.columns(table);
    if (isComplete(known ?? [])) defined.add(table.key);
    return known;
  };
  const resolved = readScript(script.text, { ...script, catalog: { ...catalog, columns }, details: true });
  const { statements, routines, includes, datasets } = resolved;
  for (const event of statements.flatMap(({ events }) => events))
    if (event.kind === "create" && isComplete(event.columns)) defined.add(datasets.get(event.dataset)?.key);
  const { facts, steps } = scriptFacts(resolved, path, {
    target: target ? datasetRef(splitName(target, dialect), dialect) : undefined,
    isDefined: ({ key }) => defined.has(key),
  });
  const runs = includes.map((include) => ({ ...include, path: redact(include.path) }));
  return {
    facts: runs.length > 0 ? { ...facts, includes: runs } : facts,
    steps,
    routines,
    dialect: dialect.name,
    counts: {
      statements: statements.length,
      unread: statements.filter(({ gaps }) => gaps.some(({ kind }) => isUnread(kind))).length,
      isDialectInferred: false,
    },
  };
}
