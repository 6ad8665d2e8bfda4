// Hand-written steps, as edges.

import { type Endpoint, STAR } from "../../model/edge.ts";
import type { InputEdge, InputStep } from "../../model/input.ts";
import { lastPart, parentOf } from "../../model/names.ts";
import type { Config } from "../../project/declarations/config.ts";
import { slipFinder } from "../../project/declarations/slips.ts";
import type { Mention, WrittenStep } from "../../project/declarations/steps.ts";
import { dataFileKind, namesDataFile } from "../../text/file-kinds.ts";
import type { Crossing } from "../gaps/transfers.ts";
import { columnsOf, type Node, type Place } from "../names/nodes.ts";
import type { Declarations } from "./declarations.ts";

export interface ManualStep {
  readonly declared: WrittenStep;
  readonly place: Place;
  readonly reads: readonly Node[];
  readonly writes: readonly Node[];
  /** The exports and imports that it names by their gaps' ids. */
  readonly closes: readonly Crossing[];
  readonly step: InputStep;
}

/** The dataset that each mention means. */
type MeantNodes = ReadonlyMap<Mention, Node>;

function kindOf(name: string): string {
  return dataFileKind(name) === "workbook" ? "spreadsheet" : namesDataFile(name) ? "file" : "table";
}

export function linkManualSteps(
  configs: readonly Config[],
  declarations: Declarations,
  crossings: readonly Crossing[],
): ManualStep[] {
  const [targets, sources] = findDatasets(declarations, crossings);
  const counts = new Map<string, number>();
  const linked = declarations.steps.map((declared) => {
    const id = `${declared.place.file}:${declared.name}`;
    const count = (counts.get(id) ?? 0) + 1;
    counts.set(id, count);
    const closes = crossings.filter((crossing) => declared.closes.includes(crossing.id));
    return linkStep(declared, count > 1 ? `${id}#${count}` : id, targets, sources, closes, declarations);
  });
  for (const step of linked) noteUnmapped(step, targets, declarations);
  noteUnsettled([...targets, ...sources], declarations);
  for (const place of configs.flatMap(({ strayRows }) => strayRows)) {
    declarations.gaps.add({
      kind: "stale-declaration",
      cause: { type: "stray-row", file: place.file },
      severity: "info",
      message: "This row was taken for a remark, and not read",
      fix: "If it is a step, give it both a source and a target, or write its target as dataset.column.",
      ...place,
      touches: [],
    });
  }
  return linked;
}

/** Adds the datasets that only steps name, and reports those that are probably mistakes. */
function findDatasets(
  declarations: Declarations,
  crossings: readonly Crossing[],
): [targets: MeantNodes, sources: MeantNodes] {
  const { nodes, steps } = declarations;
  const existing = new Set(nodes.all);
  const imported = new Set(crossings.flatMap(({ kind, table }) => (kind === "unmapped-import" ? table : [])));
  const unfilled = nodes.all.filter((node) => (!node.filled || imported.has(node)) && !declarations.isSource(node));
  const find = (mentions: readonly Mention[], use: "read" | "write"): MeantNodes =>
    new Map(mentions.map((one) => [one, declarations.findOrAdd(one.dataset, use, kindOf(one.dataset), one.place)]));
  const feeds = steps.flatMap((step) => step.feeds);
  // Everything that steps write exists first, so that their order does not matter.
  const targets = find(
    feeds.map(({ to }) => to),
    "write",
  );
  const valid = [...nodes.all];
  const sources = find(
    feeds.flatMap(({ from }) => from),
    "read",
  );
  for (const [{ kind }, node] of [...sources, ...targets]) if (kind && !existing.has(node)) node.kind = kind;

  const checked = new Set(existing);
  const firstNew = (found: MeantNodes): [Mention, Node][] =>
    [...found].filter(([, node]) => {
      const isNew = !checked.has(node);
      checked.add(node);
      return isNew && !declarations.isSource(node) && !declarations.isAmbiguous(node);
    });
  // A step may well write something new. It is a mistake only beside a near name that waits to be filled.
  const unfilledNear = slipFinder(unfilled, ({ name }) => name);
  for (const [{ place }, node] of firstNew(targets)) {
    const meant = unfilledNear(node.name);
    if (meant) declarations.noteMisspelt(node, meant, "write", place);
  }
  const validNear = slipFinder(valid, ({ name }) => name);
  for (const [{ place }, node] of firstNew(sources)) {
    const slipped = validNear(node.name);
    if (!slipped && node.kind !== "table") continue;
    declarations.noteMisspelt(node, slipped ?? declarations.nearest(node.name, valid), "read", place);
    node.filled = true;
  }
  return [targets, sources];
}

function linkStep(
  declared: WrittenStep,
  id: string,
  targets: MeantNodes,
  sources: MeantNodes,
  closes: readonly Crossing[],
  declarations: Declarations,
): ManualStep {
  const { name, kind = "manual", owner, place, feeds } = declared;
  const [reads, writes] = [new Set<Node>(), new Set<Node>()];
  const endpoint = ({ column, place: at }: Mention, node: Node): Endpoint => ({
    dataset: node.key,
    column: column === null || column === STAR ? column : declarations.columnOf(node, column, at),
  });
  const edges = new Map<string, InputEdge>();
  const add = (from: Endpoint, to: Endpoint, certain: boolean, line: number): void => {
    const isWhole = from.column === null || to.column === null;
    const edgeKind = isWhole ? "table" : from.column === STAR ? "identity" : "transformation";
    const opaque = from.column === null ? { opaque: true as const } : {};
    const key = JSON.stringify([from, to]);
    if (!edges.has(key)) edges.set(key, { from, to, kind: edgeKind, certain, ...opaque, expression: name, line });
  };
  for (const feed of feeds) {
    const target = targets.get(feed.to) as Node;
    writes.add(target);
    const to = endpoint(feed.to, target);
    for (const mention of feed.from) {
      const source = sources.get(mention) as Node;
      reads.add(source);
      source.readAt ??= mention.place;
      add(endpoint(mention, source), to, !(mention.unsettled || feed.to.unsettled || feed.guessed), mention.place.line);
    }
  }
  // Closing a gap must carry the trail on. Where the step does not name the table, it goes through the file.
  const whole = ({ key }: Node): Endpoint => ({ dataset: key, column: null });
  for (const { kind: gapKind, outside, table } of closes) {
    if (gapKind === "unmapped-export" && !reads.has(table)) reads.add(outside);
    if (gapKind === "unmapped-import" && !writes.has(table)) writes.add(outside);
  }
  if (closes.length > 0)
    for (const target of writes) for (const source of reads) add(whole(source), whole(target), true, place.line);
  for (const target of writes) target.filled = true;

  const keysOf = (nodes: Iterable<Node>): string[] => [...nodes].map(({ key }) => key);
  const step = {
    id,
    action: "declared" as const,
    kind,
    name,
    owner,
    line: place.line,
    reads: keysOf(reads),
    writes: keysOf(writes),
  };
  return {
    declared,
    place,
    reads: [...reads],
    writes: [...writes],
    closes,
    step: { ...step, edges: withoutVague([...edges.values()]) },
  };
}

/** An edge between two whole datasets adds nothing where another names their columns. */
function withoutVague(edges: readonly InputEdge[]): InputEdge[] {
  const pairOf = ({ from, to }: InputEdge): string => `${from.dataset}\0${to.dataset}`;
  const isVague = ({ from, to }: InputEdge): boolean => from.column === null && to.column === null;
  const detailed = new Set(edges.filter((edge) => !isVague(edge)).map(pairOf));
  return edges.filter((edge) => !isVague(edge) || !detailed.has(pairOf(edge)));
}

/** A step that reads nothing is where its data begins, so its columns need no sources. */
function noteUnmapped(
  { declared, place, reads, writes }: ManualStep,
  targets: MeantNodes,
  declarations: Declarations,
): void {
  if (reads.length === 0) return;
  for (const target of writes) {
    const mapped = declared.feeds.flatMap(({ to }) => (targets.get(to) === target && to.column?.toLowerCase()) || []);
    const unmapped = mapped.includes(STAR)
      ? []
      : columnsOf(target).filter((column) => !mapped.includes(column.toLowerCase()));
    if (unmapped.length === 0) continue;
    declarations.gaps.add({
      kind: "unmapped-column",
      cause: { type: "unmapped-step-columns", step: declared.name, dataset: target.key },
      message: `"${declared.name}" does not say where these columns of ${target.name} come from: ${unmapped.join(", ")}`,
      fix: /\.ya?ml$/i.test(place.file)
        ? "Add each under the step's `columns`, with [] for one that is typed in."
        : "Add each as a target, with no source for one that is typed in.",
      ...place,
      concerns: [target],
      touches: [
        ...unmapped.map((column) => ({ dataset: target, column, hides: "upstream" as const })),
        ...reads.map((dataset) => ({ dataset, hides: "downstream" as const })),
      ],
    });
  }
}

function noteUnsettled(found: readonly (readonly [Mention, Node])[], declarations: Declarations): void {
  const noted = new Set<Node>();
  for (const [{ dataset: name, unsettled, place }, node] of found) {
    if (!unsettled || noted.has(node)) continue;
    noted.add(node);
    const holders = declarations.find(parentOf(name), "note");
    declarations.gaps.add({
      kind: "ambiguous-name",
      cause: { type: "ambiguous-declaration", file: place.file, name: node.key },
      message: `${name} could be a dataset, or the column ${lastPart(name)} of ${parentOf(name)}. It was taken for a dataset`,
      fix: "Give tables and columns their own headers (to_table, to_column), or give the dataset a `kind` under `datasets` in lineage.yaml.",
      ...place,
      touches: [node, ...holders].map((dataset) => ({ dataset })),
    });
  }
}
