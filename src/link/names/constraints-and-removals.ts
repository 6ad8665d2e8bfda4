// What scripts say of a table without moving its rows: that they constrain it, drop it or replace it.

import { uniqueValues } from "../../model/collections.ts";
import { type Constraint, spelling } from "../../model/dataset.ts";
import { type InputRemoval, isConstraintKind, LOGGED_NEEDS } from "../../model/input.ts";
import { runsBefore, seriesOf } from "../../model/migrations.ts";
import { creates, createsAnew } from "../order/column-changes.ts";
import { readDefinitions } from "../order/dataset-order.ts";
import { type Definitions, type LinkedInput, placeIn } from "./definitions.ts";
import { indirectNeeds, type PlacedConstraint } from "./needs.ts";
import type { Node, Nodes } from "./nodes.ts";

/** A table that is only dropped or indexed is no node, so these attach to the nodes that there are. */
export function applySchemaTies(inputs: readonly LinkedInput[], nodes: Nodes, definitions: Definitions): void {
  const nodeOf = (key: string): Node | undefined => nodes.byKey.get(key) ?? nodes.index.only(key.toLowerCase());
  const all = inputs.flatMap(constraintsIn);
  const direct = all.flatMap(({ dataset, kind, ...rest }) => {
    if (!isConstraintKind(kind) || kind === "release") return [];
    // A command may mean any table that its name fits.
    const found = nodeOf(dataset) ?? (kind === "command" ? nodes.index.matches(dataset.toLowerCase()) : []);
    return [found].flat().map((node): [Node, Constraint] => [node, { kind, ...rest }]);
  });
  for (const [node, constraint] of [...direct, ...indirectNeeds(all, nodes)]) {
    node.constraints ??= [];
    node.constraints.push(constraint);
  }
  for (const { path: file, kind, facts } of inputs) {
    if (kind === "log") continue;
    for (const removal of facts.removals ?? []) {
      const { dataset, column, to, line } = removal;
      const node = nodeOf(dataset);
      if (!node || isUndone(removal, file, definitions, node)) continue;
      node.removals ??= [];
      node.removals.push({ column, to: column === null && to !== undefined ? nodeOf(to)?.name : to, file, line });
    }
  }
  for (const node of nodes.all)
    if (node.constraints) node.constraints = withKeysResolved(uniqueValues(node.constraints));
}

/** Of a logged statement, only what it needs of a table. Unless it defines something, that holds while it still runs. */
function constraintsIn(input: LinkedInput): PlacedConstraint[] {
  const { path: file, kind, runs, facts } = input;
  const { constraints = [], events, routines } = facts;
  if (kind !== "log") return constraints.map((constraint) => ({ ...constraint, file }));
  const defines = routines !== undefined || events.length > 0;
  return constraints
    .filter((constraint) => LOGGED_NEEDS.has(constraint.kind))
    .map((need) => ({
      ...need,
      ...placeIn(input, undefined),
      runs: defines || need.kind === "publication" ? undefined : { last: runs?.last },
    }));
}

/** `REFERENCES t` with no list names the columns of t's primary key. */
function withKeysResolved(all: readonly Constraint[]): Constraint[] {
  const key = all.findLast(({ kind }) => kind === "primary key")?.words ?? [];
  return all
    .filter(({ kind }) => kind !== "primary key")
    .map((one) =>
      one.kind === "foreign key" && one.words.length === 0 ? { ...one, words: key, isImplicit: true as const } : one,
    );
}

function isUndone({ column }: InputRemoval, file: string, definitions: Definitions, { key }: Node): boolean {
  const isRedefined = definitions
    .contributions(key)
    .some((later) => runsBefore(file, later.input.path) && (column !== null || creates(later)));
  return isRedefined && (column === null || spelling(definitions.columns(key) ?? [], column) !== undefined);
}

/** A table keeps the rows that an earlier migration gave it. A view keeps nothing of an earlier definition. */
export function supersededSteps(inputs: readonly LinkedInput[], nodes: Nodes, definitions: Definitions): string[] {
  const copied = readDefinitions(nodes);
  const isReplaced = (key: string, path: string): boolean =>
    nodes.byKey.get(key)?.kind === "view" &&
    definitions.contributions(key).some((later) => runsBefore(path, later.input.path) && createsAnew(later));
  return inputs
    .filter(({ kind, path, facts }) => kind === "sql" && !facts.resources && seriesOf(path) !== undefined)
    .flatMap(({ path, facts }) => facts.writers.filter(({ writes }) => writes.some((key) => isReplaced(key, path))))
    .map(({ step }) => step)
    .filter((step) => !copied.has(step));
}
