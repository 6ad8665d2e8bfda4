// What the logs add when they are linked with the rest: twins, usage and typed-in rows.

import { writtenKey } from "../../model/bound-keys.ts";
import { addTo, groupBy, unique } from "../../model/collections.ts";
import { hasDottedName } from "../../model/dataset.ts";
import type { Writer } from "../../model/input.ts";
import { type Activity, combined } from "../../model/runs.ts";
import { type LinkedInput, placeIn } from "../names/definitions.ts";
import type { Names } from "../names/names.ts";
import { columnsOf, type Node, type Nodes } from "../names/nodes.ts";
import { Builds } from "./dbt-twins.ts";

/** More runs than this of one multi-row INSERT are a program's. */
const MAX_TYPED_BATCHES = 5;

/** For each logged step that is also in the repository, the id of the repository's. */
export function findTwins(inputs: readonly LinkedInput[], names: Names): Map<string, string> {
  const twins = new Map<string, string>();
  if (!inputs.some(({ runs }) => runs)) return twins;
  const tables = (keys: readonly string[]): string[] =>
    unique(keys.filter((key) => hasDottedName({ key })).map((key) => names.nodeOf(writtenKey(key)))).sort();
  const identity = ({ signature, reads, writes }: Writer): string =>
    JSON.stringify([signature, tables(reads), tables(writes)]);
  const committed = groupBy(
    inputs.filter(({ runs }) => !runs).flatMap(({ facts }) => facts.writers),
    identity,
  );
  const builds = new Builds(inputs, names);
  for (const { facts, runs } of inputs) {
    for (const writer of runs ? facts.writers : []) {
      const twin = committed.get(identity(writer))?.[0]?.step ?? builds.twinOf(writer, facts);
      if (twin) twins.set(writer.step, twin);
    }
  }
  return twins;
}

/** A job that is in the repository adds only its runs and its fuller names: its files and gaps are the twin's. */
export function withoutRepeats(input: LinkedInput, twins: ReadonlyMap<string, string>): LinkedInput {
  const { facts } = input;
  if (!input.runs || facts.writers.length === 0 || !facts.writers.every(({ step }) => twins.has(step))) return input;
  return { ...input, facts: { ...facts, gaps: [], transfers: [], datasets: facts.datasets.filter(hasDottedName) } };
}

export function applyHistory(inputs: readonly LinkedInput[], nodes: Nodes): void {
  const selections = new Map<
    Node,
    { readonly runs: Activity; readonly columns: readonly string[]; readonly starred: readonly string[] }[]
  >();
  for (const input of inputs) {
    const { runs } = input;
    if (!runs) continue;
    for (const { key, selected, columns, starred = [], literalRows } of input.facts.datasets) {
      const node = nodes.byKey.get(key) as Node;
      if (selected) addTo(selections, node, { runs, columns, starred });
      if (!literalRows) continue;
      if (runs.count <= (literalRows === "several" ? MAX_TYPED_BATCHES : 1))
        node.typedInAt ??= placeIn(input, undefined);
      else node.filled = true;
    }
  }
  for (const [node, reads] of selections) {
    const byColumn = new Map<string, Activity[]>();
    const spelled = new Map(columnsOf(node).map((column) => [column.toLowerCase(), column]));
    for (const { runs, columns } of reads)
      for (const column of columns) addTo(byColumn, spelled.get(column.toLowerCase()) ?? column, runs);
    const columns = Object.fromEntries([...byColumn].map(([column, all]) => [column, combined(all)]));
    const named = new Set(
      reads.flatMap((read) =>
        read.columns.filter((column) => !read.starred.includes(column)).map((column) => column.toLowerCase()),
      ),
    );
    const starred = [...byColumn.keys()].filter((column) => !named.has(column.toLowerCase()));
    node.usage = { ...combined(reads.map(({ runs }) => runs)), columns, starred };
  }
}
