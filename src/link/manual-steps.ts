// Hand-written steps, as edges.

import { unique } from "../model/collections.ts";
import { STAR } from "../model/edge.ts";
import { InputError } from "../model/errors.ts";
import type { InputEdge, InputStep } from "../model/input.ts";
import type { Config, DeclaredStep } from "../sources/manual/config.ts";
import type { Declarations } from "./declarations.ts";
import { columnsOf, type Node, type Place } from "./nodes.ts";
import type { Crossing } from "./transfers.ts";

export interface ManualStep {
  readonly declared: DeclaredStep;
  readonly place: Place;
  readonly reads: readonly Node[];
  readonly writes: readonly Node[];
  /** The exports and imports that it names by their gaps' ids. */
  readonly closes: readonly Crossing[];
  readonly step: InputStep;
}

const FILE_NAME = /[/\\]|\.(?:csv|tsv|json|parquet|txt)$/i;
const SHEET_NAME = /\.(?:xlsx?|xlsm|ods|gsheet)$/i;

function kindOf(name: string): string {
  return SHEET_NAME.test(name) ? "spreadsheet" : FILE_NAME.test(name) ? "file" : "table";
}

export function linkManualSteps(
  configs: readonly Config[],
  declarations: Declarations,
  crossings: readonly Crossing[],
): ManualStep[] {
  const all = configs.flatMap((config) => config.steps.map((declared, index) => ({ config, declared, index })));
  // Everything that steps write exists first, so that their order does not matter.
  const writes = all.map(({ config, declared, index }) => {
    const place = { file: config.path, line: config.lineOf("steps", index) };
    const mapped = Object.keys(declared.columns).map((name) => splitColumn(name, declared.writes, place)[0]);
    return unique(
      [...declared.writes, ...mapped].map((name) => declarations.findOrAdd(name, "write", kindOf(name), place)),
    );
  });
  const linked = all.map(({ config, declared, index }, at) =>
    linkStep(
      config,
      declared,
      index,
      writes[at] ?? [],
      crossings.filter(({ id }) => declared.closes.includes(id)),
      declarations,
    ),
  );
  for (const step of linked) noteUnmapped(step, declarations);
  return linked;
}

/** `dataset.column`, or a bare column where there is only one dataset that it could be in. */
function splitColumn(
  name: string,
  datasets: readonly string[],
  { file, line }: Place,
): [dataset: string, column: string] {
  const listed = datasets.find((dataset) => name.toLowerCase().startsWith(`${dataset.toLowerCase()}.`));
  const dot = listed?.length ?? name.lastIndexOf(".");
  if (dot > 0) return [name.slice(0, dot), name.slice(dot + 1)];
  if (datasets.length === 1) return [datasets[0] as string, name];
  throw new InputError(
    `${file}:${line}: "${name}" does not say which dataset the column is in. Write it as dataset.column.`,
  );
}

function linkStep(
  config: Config,
  declared: DeclaredStep,
  index: number,
  named: readonly Node[],
  closes: readonly Crossing[],
  declarations: Declarations,
): ManualStep {
  const place = { file: config.path, line: config.lineOf("steps", index) };
  const sourceOf = (name: string, at: Place): Node => {
    const isNew = declarations.find(name, "read").length === 0;
    const node = declarations.findOrAdd(name, "read", kindOf(name), at);
    if (isNew && !declarations.isSource(node) && node.kind === "table") {
      declarations.noteUnknownDataset(name, at, [[node, "upstream"]]);
      node.filled = true;
    }
    node.readAt ??= at;
    return node;
  };
  const reads = new Set(
    declared.reads.map((name, at) => sourceOf(name, { ...place, line: config.lineOf("steps", index, "reads", at) })),
  );
  const edges: InputEdge[] = [];
  for (const [output, inputs] of Object.entries(declared.columns)) {
    const at = { ...place, line: config.lineOf("steps", index, "columns", output) };
    const [targetName, targetColumn] = splitColumn(output, declared.writes, at);
    const target = declarations.findOrAdd(targetName, "write", kindOf(targetName), at);
    const to = {
      dataset: target.key,
      column: targetColumn === STAR ? STAR : declarations.columnOf(target, targetColumn, at),
    };
    for (const input of inputs) {
      const [sourceName, sourceColumn] = splitColumn(input, declared.reads, at);
      const source = sourceOf(sourceName, at);
      reads.add(source);
      const column = sourceColumn === STAR ? STAR : declarations.columnOf(source, sourceColumn, at);
      edges.push({
        from: { dataset: source.key, column },
        to,
        kind: column === STAR ? "identity" : "transformation",
        certain: true,
        expression: declared.name,
        line: at.line,
      });
    }
  }
  // Closing a gap must carry the trail on. Where the step does not name the table, it goes through the file.
  const writes = [...named];
  for (const { kind, outside, table } of closes) {
    if (kind === "unmapped-export" && !reads.has(table)) reads.add(outside);
    if (kind === "unmapped-import" && !writes.includes(table) && !writes.includes(outside)) writes.push(outside);
  }
  for (const target of writes) {
    target.filled = true;
    for (const { key } of reads) {
      if (edges.some(({ from, to }) => from.dataset === key && to.dataset === target.key)) continue;
      const ends = { from: { dataset: key, column: null }, to: { dataset: target.key, column: null } };
      edges.push({ ...ends, kind: "table", certain: true, opaque: true, expression: declared.name, line: place.line });
    }
  }
  const { name, kind, owner } = declared;
  const twins = config.steps.slice(0, index).filter((other) => other.name === name).length;
  const id = `${config.path}:${name}${twins > 0 ? `#${twins + 1}` : ""}`;
  const step = {
    id,
    kind,
    name,
    owner,
    line: place.line,
    reads: [...reads].map(({ key }) => key),
    writes: writes.map(({ key }) => key),
    edges,
  };
  return { declared, place, reads: [...reads], writes, closes, step };
}

/** A step that reads nothing is where its data begins, so its columns need no sources. */
function noteUnmapped({ declared, place, reads, writes }: ManualStep, declarations: Declarations): void {
  if (reads.length === 0) return;
  const outputs = Object.keys(declared.columns).map((name) => splitColumn(name, declared.writes, place));
  for (const target of writes) {
    const mapped = outputs
      .filter(([name]) => declarations.find(name, "write").includes(target))
      .map(([, column]) => column.toLowerCase());
    const unmapped = mapped.includes(STAR)
      ? []
      : columnsOf(target).filter((column) => !mapped.includes(column.toLowerCase()));
    if (unmapped.length === 0) continue;
    declarations.gaps.add([declared.name, target.key], {
      kind: "unmapped-column",
      message: `"${declared.name}" does not say where these columns of ${target.name} come from: ${unmapped.join(", ")}`,
      fix: "Add each under the step's `columns`, with [] for one that is typed in.",
      ...place,
      concerns: [target],
      touches: [
        ...unmapped.map((column) => ({ dataset: target, column, hides: "upstream" as const })),
        ...reads.map((dataset) => ({ dataset, hides: "downstream" as const })),
      ],
    });
  }
}
