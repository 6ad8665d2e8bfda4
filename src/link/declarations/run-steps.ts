// Recorded runs, as edges. Nobody has read the script, so a column's source is a guess unless the run states it.

import { spelling } from "../../model/dataset.ts";
import { type Endpoint, STAR } from "../../model/edge.ts";
import type { InputEdge, InputStep } from "../../model/input.ts";
import { type DataState, type RecordedRun, RUNS_FILE } from "../../model/records.ts";
import { SQL_FILE } from "../../text/file-kinds.ts";
import type { GapList } from "../gaps/gap-list.ts";
import { columnsOf, type Node } from "../names/nodes.ts";
import type { RecordedData } from "./recorded-data.ts";

interface End {
  readonly node: Node;
  readonly columns: readonly string[];
}

export function linkRuns(recorded: RecordedData, gaps: GapList): InputStep[] {
  const ends = (states: readonly DataState[], use: "read" | "write"): End[] =>
    states.flatMap((state) =>
      recorded.nodesFor(state, use).map((node) => ({ node, columns: state.columns ?? columnsOf(node) })),
    );
  const filledBySql = new Set(
    recorded.runs.flatMap(({ outputs }) => ends(outputs, "write").flatMap(({ node }) => (node.filled ? node : []))),
  );
  return recorded.runs.map(({ run, outputs }) => {
    const [reads, writes] = [ends(run.inputs, "read"), ends(outputs, "write")];
    for (const { node } of reads) node.readAt ??= { file: RUNS_FILE, line: run.line };
    // A script that only reworks a dataset in place does not say where it began.
    for (const { node } of writes) node.filled ||= reads.length === 0 || reads.some((read) => read.node !== node);
    const keysOf = (all: readonly End[]): string[] => all.map(({ node }) => node.key);
    return {
      // It is the same after a rerun.
      id: `${RUNS_FILE}:${run.name}:${outputs[0]?.name}`,
      action: "recorded",
      kind: "run",
      name: run.name,
      line: run.line,
      reads: keysOf(reads),
      writes: keysOf(writes),
      edges: writes.flatMap((target) =>
        runsSql(run) && filledBySql.has(target.node)
          ? reads.map((source) => tableEdge(source, target, run))
          : edgesInto(target, reads, run, gaps),
      ),
    };
  });
}

/** The scan has read what such a run does to columns, so there is nothing to guess. */
function runsSql({ code, command }: RecordedRun): boolean {
  return code.length > 0 ? code.every(({ file }) => SQL_FILE.test(file)) : /(?:^|[/\\])dbt$/.test(command[0] ?? "");
}

function tableEdge(source: End, target: End, { name, line }: RecordedRun): InputEdge {
  const whole = ({ node }: End): Endpoint => ({ dataset: node.key, column: null });
  return { from: whole(source), to: whole(target), kind: "table", certain: true, expression: name, line };
}

/** A script that reads nothing is where its data begins. */
function edgesInto(target: End, reads: readonly End[], run: RecordedRun, gaps: GapList): InputEdge[] {
  if (reads.length === 0) return [];
  const stated = new Map(Object.entries(run.columns ?? {}).map(([column, from]) => [column.toLowerCase(), from]));
  const edges: InputEdge[] = [];
  const unstated: string[] = [];
  for (const column of target.columns) {
    const own = stated.get(column.toLowerCase());
    const sources = reads.flatMap(({ node, columns }) =>
      (own ?? [column]).flatMap((name) => spelling(columns, name) ?? []).map((name) => ({ node, name })),
    );
    const isStated = own !== undefined || (stated.has(STAR) && sources.length > 0);
    if (!isStated) unstated.push(column);
    for (const { node, name } of sources) {
      const certain = isStated && sources.filter((other) => other.name === name).length === 1;
      const [from, to] = [
        { dataset: node.key, column: name },
        { dataset: target.node.key, column },
      ];
      edges.push({ from, to, kind: "transformation", certain, expression: run.name, line: run.line });
    }
  }
  const isKnown = unstated.length === 0 && target.columns.length > 0;
  for (const source of reads) edges.push({ ...tableEdge(source, target, run), opaque: isKnown ? undefined : true });
  if (unstated.length > 0) {
    gaps.add({
      kind: "unmapped-column",
      cause: { type: "unmapped-run-columns", file: RUNS_FILE, run: run.name, dataset: target.node.key },
      severity: "info",
      message: `"${run.name}" is a script, so these columns of ${target.node.name} are matched only by name: ${unstated.join(", ")}`,
      fix: "State their sources when you record it: --column OUT=IN,IN for each, and --column '*' for those that come from a column of the same name.",
      file: RUNS_FILE,
      line: run.line,
      touches: unstated.map((column) => ({ dataset: target.node, column, hides: "upstream" })),
    });
  }
  return edges;
}
