// Each change between two versions, classed by what it does to the rest.

import { unique } from "../model/collections.ts";
import { spelling } from "../model/dataset.ts";
import type { Endpoint, GraphEdge } from "../model/edge.ts";
import { type GraphGap, isUnread } from "../model/gap.ts";
import type { GraphReader } from "../model/graph-reader.ts";
import { type Break, DEFINES, findBreaks, isStarred, selectionsOf } from "./breaks.ts";
import { type Change, findChanges, type Version } from "./changes.ts";
import { type Grounds, groundsOf } from "./grounds.ts";
import { countByKind, type Impact, impact } from "./impact.ts";
import { type FileOwners, ownersOf } from "./owners.ts";
import { walk } from "./walk.ts";

export const CLASSES = ["breaking", "changing", "harmless"] as const;

export interface ClassedChange extends Change {
  readonly class: (typeof CLASSES)[number];
  /** Its `breaks` are those that the new version has not mended. Something added has none. */
  readonly impact?: Omit<Impact, "evidence" | "caveats" | "subjects"> | undefined;
}

export interface Diff extends Grounds {
  /** A change is breaking, or a new gap is an error. */
  readonly breaking: boolean;
  /** Worst first. */
  readonly changes: readonly ClassedChange[];
  readonly newGaps: readonly GraphGap[];
  readonly closedGaps: readonly GraphGap[];
}

export function diff(before: Version, after: Version, ownersOfFile: FileOwners): Diff {
  const logs = new Set(after.graph.logs().map(({ name }) => name));
  // Once a statement is edited, its logged runs no longer match it. Their gaps are no news.
  const onlyIn = (one: GraphReader, other: GraphReader): GraphGap[] => {
    const known = new Set(other.gaps().map(({ id }) => id));
    return one.gaps().filter(({ id, file }) => !known.has(id) && !logs.has(file ?? ""));
  };
  const newGaps = onlyIn(after.graph, before.graph);
  const closedGaps = onlyIn(before.graph, after.graph);
  const unreadable = new Set(newGaps.filter(({ kind }) => isUnread(kind)).map(({ file }) => file));
  const judge = new Judge(before.graph, after.graph, new Set(closedGaps.map(({ id }) => id)), ownersOfFile);
  const changes = findChanges(before, after, unreadable).map((change) => judge.classed(change));
  changes.sort((a, b) => CLASSES.indexOf(a.class) - CLASSES.indexOf(b.class));
  const breaking =
    changes[0]?.class === "breaking" ||
    newGaps.some(({ severity, accepted }) => severity === "error" && accepted === undefined);
  return {
    breaking,
    changes,
    newGaps,
    closedGaps,
    ...groundsOf(
      after.graph,
      changes.flatMap((change) => change.impact?.gaps ?? []),
    ),
  };
}

class Judge {
  private readonly before: GraphReader;
  private readonly after: GraphReader;
  private readonly closedGaps: ReadonlySet<string>;
  private readonly ownersOfFile: FileOwners;
  private readonly uncommitted: ReadonlySet<string>;

  constructor(before: GraphReader, after: GraphReader, closedGaps: ReadonlySet<string>, ownersOfFile: FileOwners) {
    this.before = before;
    this.after = after;
    this.closedGaps = closedGaps;
    this.ownersOfFile = ownersOfFile;
    this.uncommitted = new Set(
      before
        .steps()
        .filter(({ origin }) => origin === "log")
        .map(({ id }) => id),
    );
  }

  classed(change: Change): ClassedChange {
    const subject = { dataset: change.dataset, column: change.column };
    if (change.change === "added") return { ...change, class: "harmless" };
    if (change.change !== "redefined") return this.classedRemoval(change, subject);
    const graph = this.after.dataset(change.dataset) ? this.after : this.before;
    const { values, rows, counts, owners, gaps, complete } = impact(graph, [subject], this.ownersOfFile);
    return {
      ...change,
      class: "changing",
      impact: { breaks: [], selections: [], values, rows, counts, owners, gaps, complete },
    };
  }

  private classedRemoval(change: Change, subject: Endpoint): ClassedChange {
    const { before, after } = this;
    const earlier = walk(before, subject, "downstream");
    const found = findBreaks(before, earlier);
    const lost = [...found.carriers].filter(([end]) => end === earlier.start || !this.stillHas(end));
    const shifted = found.breaks.filter(
      ({ how, step }) => how === "position" && change.change === "removed" && after.stepsNamed([step.id]).length > 0,
    );
    const breaks = [...lost.flatMap(([end, through]) => this.stillNaming(end, through)), ...shifted];
    const selections = selectionsOf(
      before,
      lost.map(([end]) => end),
    );
    // What a broken statement fills goes stale, and so does all that is below it.
    const stale = unique(breaks.flatMap(({ step }) => step.writes)).filter((name) => name !== subject.dataset);
    const below = impact(
      after,
      stale.map((dataset) => ({ dataset, column: null })),
      this.ownersOfFile,
    );
    const copies = lost.slice(1).map(([{ dataset, column }]) => ({ dataset, column }));
    const rows = unique([...stale, ...below.values.map(({ dataset }) => dataset), ...below.rows]);
    const affected = unique([...copies.map(({ dataset }) => dataset), ...rows]);
    const gaps = groundsOf(before, earlier.gaps).gaps.filter(({ id }) => !this.closedGaps.has(id));
    const steps = [
      ...breaks.map(({ step }) => step),
      ...after.stepsNamed(unique(affected.flatMap((name) => after.edgesAt(name, "upstream").map(({ step }) => step)))),
    ];
    return {
      ...change,
      class:
        breaks.length + selections.length > 0 ? "breaking" : copies.length + gaps.length > 0 ? "changing" : "harmless",
      impact: {
        breaks,
        selections,
        values: copies,
        rows,
        counts: countByKind(after, affected),
        owners: ownersOf(after, [subject.dataset, ...affected], steps, this.ownersOfFile),
        gaps,
        complete: gaps.length === 0,
      },
    };
  }

  /** A dataset further down may now make the column itself, as `new_name AS old_name` does. */
  private stillHas({ dataset, column }: Endpoint): boolean {
    const now = this.after.dataset(dataset);
    if (!now || column === null) return false;
    if (now.columnsKnown) return spelling(now.columns, column) !== undefined;
    return this.after.edgesAt(dataset, "upstream").some((edge) => edge.to.column === column && !isStarred(edge));
  }

  private stillNaming(names: Endpoint, through: readonly string[]): Break[] {
    const { dataset, column } = names;
    const isIt = (end: Endpoint): boolean => column === null || end.column?.toLowerCase() === column.toLowerCase();
    const reading = this.after
      .edgesAt(dataset, "downstream")
      .filter((edge) => isIt(edge.from) && (column === null || !isStarred(edge)));
    const writing = this.after
      .edgesAt(dataset, "upstream")
      .filter((edge) => isIt(edge.to) && !edge.assumed && !isStarred(edge));
    const edges = new Map<string, GraphEdge>([...writing, ...reading].reverse().map((edge) => [edge.step, edge]));
    return this.after
      .stepsNamed([...edges.keys()])
      .filter(
        (step) =>
          (step.origin !== "log" || this.uncommitted.has(step.id)) &&
          !(step.writes.includes(dataset) && DEFINES.test(step.kind)),
      )
      .map((step) => {
        const edge = edges.get(step.id) as GraphEdge;
        return {
          step,
          names: { dataset, column },
          through,
          how: reading.includes(edge) ? "reads" : "writes",
          line: edge.line ?? step.line,
        };
      });
  }
}
