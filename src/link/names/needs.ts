// What needs a table without naming it: a use of a sequence that it owns, or a publication of its schema.

import { type Constraint, sqlNameOf } from "../../model/dataset.ts";
import type { InputConstraint } from "../../model/input.ts";
import { lastPart, parentOf, SuffixIndex } from "../../model/names.ts";
import type { Node, Nodes } from "./nodes.ts";

export type PlacedConstraint = InputConstraint & Pick<Constraint, "file" | "runs">;

export function indirectNeeds(all: readonly PlacedConstraint[], nodes: Nodes): [Node, Constraint][] {
  const tables = nodes.all.filter(({ kind }) => kind === "table");
  const published = all
    .filter(({ kind }) => kind === "published schema")
    .flatMap(({ name: schema, file, line }) =>
      tables
        .filter((table) => schema === undefined || [schema, ""].includes(lastPart(parentOf(nameOf(table)))))
        .map((table): [Node, Constraint] => [table, { kind: "publication", words: [], file, line }]),
    );
  return [...published, ...sequenceUses(all, tables, nodes)];
}

function nameOf(table: Node): string {
  return sqlNameOf(table).toLowerCase();
}

function sequenceUses(all: readonly PlacedConstraint[], tables: readonly Node[], nodes: Nodes): [Node, Constraint][] {
  const draws = all.filter(({ kind }) => kind === "draw");
  if (draws.length === 0) return [];
  const owners = new SuffixIndex<readonly [Node, string]>();
  for (const { kind, dataset, words, name = "" } of all)
    for (const table of kind === "owned sequence" ? nodes.index.matches(dataset.toLowerCase()) : [])
      owners.add(name, [table, words[0] ?? ""]);
  // PostgreSQL gives a serial or identity column a sequence of this name.
  for (const table of tables)
    for (const column of table.defined.map((name) => name.toLowerCase()))
      owners.add(`${nameOf(table)}_${column}_seq`, [table, column]);
  return draws.flatMap(({ dataset, name: filled = "", file, line, runs }) => {
    const found = owners.related(dataset.toLowerCase());
    const own = new Set(nodes.index.related(filled));
    // A table's own default or load goes with it.
    if (found.some(([table]) => own.has(table))) return [];
    return found.map(([table, column]): [Node, Constraint] => [
      table,
      { kind: "use of its sequence", words: [column], file, line, runs },
    ]);
  });
}
