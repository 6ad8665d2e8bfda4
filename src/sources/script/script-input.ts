// The reading of an input that is one script of SQL.

import { type ColumnList, isComplete } from "../../model/dataset.ts";
import { isUnread } from "../../model/gap.ts";
import { datasetRef, splitName } from "../../resolve/names/table-names.ts";
import type { Catalog, ResolveOptions } from "../../resolve/resolved.ts";
import { redact } from "../../text/secrets/redact.ts";
import type { Reading, ReadingCounts } from "../source.ts";
import { readTemplate } from "./read-template.ts";
import type { Script } from "./script.ts";
import { scriptFacts } from "./script-facts.ts";
import { includeTimes } from "./timeline.ts";

export function readScriptInput(
  path: string,
  script: Script,
  catalog: Catalog,
  { vars, target, crossCheck }: Pick<ResolveOptions, "vars" | "target" | "crossCheck"> = {},
): Omit<Reading, "memo"> & { readonly counts: ReadingCounts } {
  const { dialect, order } = script;
  // The tables whose columns are all known, by the catalog or by the script's own CREATE.
  const defined = new Set<string | undefined>();
  const columns: Catalog["columns"] = (table): ColumnList | undefined => {
    const known = catalog.columns(table);
    if (isComplete(known ?? [])) defined.add(table.key);
    return known;
  };
  const resolved = readTemplate(script, { vars, target, crossCheck, catalog: { ...catalog, columns }, details: true });
  const { statements, routines, includes, datasets } = resolved;
  for (const event of statements.flatMap(({ events }) => events))
    if (event.kind === "create" && isComplete(event.columns)) defined.add(datasets.get(event.dataset)?.key);
  const { facts, steps } = scriptFacts(resolved, path, {
    target: target ? datasetRef(splitName(target, dialect), dialect) : undefined,
    isDefined: ({ key }) => defined.has(key),
    isInOrder: true,
  });
  const times = includes.length > 0 ? includeTimes(statements) : [];
  // A loop's body is resolved several times, which repeats its includes.
  const timeOf = (at: number): number | undefined => (times.length === includes.length ? times[at] : undefined);
  const runs = includes.map((include, at) => ({ ...include, path: redact(include.path), at: timeOf(at) }));
  return {
    facts: { ...facts, ...(runs.length > 0 && { includes: runs }), ...(order && { order }) },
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
