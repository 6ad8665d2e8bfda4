// What one change does to the statements and datasets that remain.

import { ACTIONS } from "../../model/action.ts";
import { addTo, groupBy, unique } from "../../model/collections.ts";
import { spelling } from "../../model/dataset.ts";
import type { Endpoint, GraphEdge } from "../../model/edge.ts";
import { type GraphGap, isUnread } from "../../model/gap.ts";
import type { ComparedGraph, GraphReader } from "../../model/graph-reader.ts";
import { runsBefore } from "../../model/migrations.ts";
import { lastPart, stemOf } from "../../model/names.ts";
import type { Step } from "../../model/step.ts";
import { type Break, constraintsOn, findBreaks, isStarred, selectionsOf } from "../impact/breaks.ts";
import { countByKind, impact } from "../impact/impact.ts";
import { type FileOwners, ownersOf } from "../impact/owners.ts";
import { groundsOf, hides } from "../walk/evidence.ts";
import { keyOf, walk } from "../walk/walk.ts";
import type { Change } from "./changes.ts";
import { Insertions } from "./insertions.ts";
import { type ColumnChange, type Refresh, refreshesFor } from "./kept-tables.ts";
import { callsOf } from "./routine-changes.ts";
import { hasRunBy, Ties } from "./ties.ts";
import type { Effect, Findings } from "./verdict.ts";

export class Judge {
  private readonly before: GraphReader;
  private readonly after: ComparedGraph;
  private readonly oldFiles: ReadonlySet<string>;
  private readonly closedGaps: ReadonlySet<string>;
  private readonly ownersOfFile: FileOwners;
  private readonly uncommitted: ReadonlySet<string>;
  private readonly insertions: Insertions;
  private readonly ties: Ties;
  private readonly writers: ReadonlyMap<string, readonly Step[]>;

  constructor(before: ComparedGraph, after: ComparedGraph, closedGaps: ReadonlySet<string>, ownersOfFile: FileOwners) {
    this.before = before;
    this.after = after;
    this.oldFiles = new Set(before.scripts().map(({ file }) => file));
    this.closedGaps = closedGaps;
    this.ownersOfFile = ownersOfFile;
    this.insertions = new Insertions(before, after);
    this.ties = new Ties(before, after);
    const writers = new Map<string, Step[]>();
    for (const step of after.steps()) for (const name of step.writes) addTo(writers, name, step);
    this.writers = writers;
    this.uncommitted = new Set(
      before
        .steps()
        .filter(({ origin }) => origin === "log")
        .map(({ id }) => id),
    );
  }

  findings(change: Change): Findings {
    const subject = { dataset: change.dataset, column: change.column };
    if (change.routine) return this.ofRoutine(change);
    if (change.change === "added") return this.ofAddition(change, subject);
    if (change.change === "removed" || change.change === "renamed") return this.ofRemoval(change, subject);
    const graph = this.after.dataset(change.dataset) ? this.after : this.before;
    const effect = this.effectOn(graph, [subject]);
    // Where its own SQL was not read, the edit may have done anything to it.
    const unread = graph
      .gapsAt(subject.dataset)
      .filter((gap) => isUnread(gap.kind) && hides(gap, subject.dataset, "upstream"));
    const { gaps, complete } = groundsOf(graph, [...effect.gaps, ...unread]);
    const isUnbuilt = change.column === null && graph.dataset(change.dataset)?.kind === "ephemeral";
    const selections = isUnbuilt ? selectionsOf(this.before, [subject]) : [];
    const breaks = [...this.omitting(change), ...(change.column === null ? this.shiftedBy(change) : [])];
    return { ...change, impact: { ...effect, breaks, selections, gaps, complete } };
  }

  private ofAddition(change: Change, subject: Endpoint): Findings {
    const { before, after } = this;
    const { column } = subject;
    if (column === null) return change;
    const copies = [...findBreaks(after, walk(after, subject, "downstream")).carriers.keys()].filter(
      ({ dataset }) => dataset === subject.dataset || !spelling(before.dataset(dataset)?.columns ?? [], column),
    );
    const breaks = [...this.omitting(change), ...this.shiftedBy(change)];
    const refreshes = this.refreshesFor("added", copies);
    const constraints = copies.flatMap((names) =>
      (after.dataset(names.dataset)?.constraints ?? [])
        .filter(({ kind, words }) => kind === "contract" && !words.includes(column.toLowerCase()))
        .map(({ kind, file, line }) => ({ kind, file, line, names })),
    );
    // SQL that was not read may fill the table by position, or select all of it.
    const mayLoad = (gap: GraphGap, dataset: string): boolean =>
      gap.kind === "unread-mention" && hides(gap, dataset, "upstream", change.required ? undefined : column);
    const unread = copies.flatMap(({ dataset }) =>
      after
        .gapsAt(dataset)
        .filter((gap) => (isUnread(gap.kind) && hides(gap, dataset, "downstream")) || mayLoad(gap, dataset)),
    );
    const { gaps, complete } = groundsOf(after, unread);
    if (breaks.length + refreshes.length + constraints.length + gaps.length === 0) return change;
    const stale = [
      ...breaks.flatMap(({ step }) => step.writes),
      ...refreshes.filter(({ fails }) => fails).map(({ dataset }) => dataset),
      ...constraints.map(({ names }) => names.dataset),
    ];
    return {
      ...change,
      refreshes,
      impact: { ...this.effectBelow(unique(stale)), breaks, constraints, gaps, complete },
    };
  }

  private omitting({ dataset, column, required, file = "" }: Change): Break[] {
    return (required && column !== null ? this.insertions.omitting(dataset, column) : [])
      .filter(({ step }) => step.name !== undefined || !runsBefore(step.file, file))
      .map(({ step }) => ({ step, names: { dataset, column }, through: [], how: "omits", line: step.line }));
  }

  /** The statements that no longer line up, and that fill the changed table or take it in through stars. */
  private shiftedBy({ dataset, column }: Change): Break[] {
    const { shifted } = this.insertions;
    if (shifted.length === 0) return [];
    const { links } = walk(this.after, { dataset, column: null }, "downstream", { follows: isStarred });
    const starring = new Set(links.flatMap(({ edges }) => edges.map(({ step }) => step)));
    return shifted
      .filter((insertion) => insertion.dataset === dataset || starring.has(insertion.step.id))
      .map(({ step }) => ({ step, names: { dataset, column }, through: [], how: "shifts", line: step.line }));
  }

  private refreshesFor(change: ColumnChange, ends: readonly Endpoint[]): Refresh[] {
    const isRead = (end: Endpoint): boolean =>
      findBreaks(this.after, walk(this.after, end, "downstream")).breaks.some(({ how }) => how === "reads") ||
      constraintsOn(this.after, [end]).length > 0;
    return refreshesFor(
      change,
      ends,
      this.before,
      (dataset) => this.writers.get(dataset)?.find(({ facts }) => facts?.onSchemaChange),
      isRead,
    );
  }

  private effectOn(graph: GraphReader, subjects: readonly Endpoint[]): Effect {
    const { values, rows, counts, owners, gaps, complete } = impact(graph, subjects, this.ownersOfFile);
    return { breaks: [], selections: [], constraints: [], values, rows, counts, owners, gaps, complete };
  }

  /** Its `rows` are these datasets and all that is below them. */
  private effectBelow(datasets: readonly string[]): Effect {
    const effect = this.effectOn(
      this.after,
      datasets.map((dataset) => ({ dataset, column: null })),
    );
    return {
      ...effect,
      values: [],
      rows: unique([...datasets, ...effect.values.map(({ dataset }) => dataset), ...effect.rows]),
    };
  }

  private ofRoutine(change: Change): Findings {
    const calls = callsOf(change.dataset, this.after);
    const fed = unique(calls.flatMap(({ step }) => step.writes));
    const below = this.effectBelow(fed);
    const isGone = change.change === "removed";
    return {
      ...change,
      impact: { ...below, breaks: isGone ? calls : [], counts: countByKind(this.after, below.rows) },
    };
  }

  private ofRemoval(change: Change, subject: Endpoint): Findings {
    const { before, after } = this;
    const earlier = walk(before, subject, "downstream");
    const found = findBreaks(before, earlier);
    const gone = new Set<string>();
    const lost = [...found.carriers].filter(
      ([end]) =>
        (end === earlier.start || !this.stillHas(end) || this.losesAfter(change, end, gone)) && gone.add(keyOf(end)),
    );
    // A table takes its partitions with it.
    for (const [{ dataset, column }, through] of change.migrated && change.change === "removed" ? lost : [])
      for (const partition of (column === null && before.dataset(dataset)?.partitions) || [])
        lost.push([{ dataset: partition, column }, through]);
    const shifted = found.breaks.filter(
      ({ how, step }) =>
        how === "position" &&
        change.change === "removed" &&
        !this.insertions.areDecided(step, subject.dataset) &&
        this.stillRuns(step),
    );
    const refreshes = this.refreshesFor(
      change.change === "removed" ? "removed" : "renamed",
      lost.map(([end]) => end),
    );
    const dangling = found.breaks.filter(({ step }) => this.stillRefers(step, change));
    const failing = [
      ...lost.flatMap(([end, through]) => this.stillNaming(end, through)),
      ...shifted,
      ...(subject.column === null ? [] : this.shiftedBy(change)),
      ...dangling,
    ].filter(({ step }) => !this.isDone(step, change));
    const breaks = [
      ...groupBy(
        [
          ...failing,
          ...this.dependents(
            change,
            lost.map(([end]) => end),
          ),
        ],
        ({ step }) => step.id,
      ).values(),
    ].flatMap((same) => same.slice(0, 1));
    const constraints = this.ties.brokenBy(
      change,
      lost.map(([end]) => end),
    );
    // A step that does not say which columns it reads may read this one.
    const opaque = after
      .edgesAt(subject.dataset, "downstream")
      .filter((edge) => edge.opaque && subject.column !== null);
    const selections = selectionsOf(
      before,
      lost.map(([end]) => end),
    );
    // What a broken statement fills goes stale, and so does all that is below it.
    const stale = unique([
      ...breaks.flatMap(({ step }) => step.writes),
      ...opaque.map(({ to }) => to.dataset),
      ...refreshes.flatMap(({ dataset, fails }) => (fails ? [dataset] : [])),
    ]).filter((name) => name !== subject.dataset);
    const copies = lost.slice(1).map(([{ dataset, column }]) => ({ dataset, column }));
    const { rows } = this.effectBelow(stale);
    const affected = unique([...copies.map(({ dataset }) => dataset), ...rows]);
    const gaps = groundsOf(before, earlier.gaps).gaps.filter(({ id }) => !this.closedGaps.has(id));
    const steps = [
      ...breaks.map(({ step }) => step),
      ...after.stepsNamed(unique(affected.flatMap((name) => after.edgesAt(name, "upstream").map(({ step }) => step)))),
    ];
    return {
      ...change,
      refreshes,
      impact: {
        breaks,
        selections,
        constraints,
        values: copies,
        rows,
        counts: countByKind(after, affected),
        owners: ownersOf(after, [subject.dataset, ...affected], steps, this.ownersOfFile),
        gaps,
        complete: gaps.length === 0,
      },
    };
  }

  /** dbt's `ref` names a model by its file, so once that is gone the reader has a gap in place of an edge. */
  private stillRefers({ file, writes: [written = ""] }: Step, { column, dataset }: Change): boolean {
    const made = column === null ? this.before.edgesAt(dataset, "upstream") : [];
    const names = [lastPart(dataset), ...made.map((edge) => stemOf(edge.file))];
    const refersToIt = ({ cause }: GraphGap): boolean =>
      (cause.type === "missing-ref" || cause.type === "unavailable-ref") &&
      names.some((name) => name?.toLowerCase() === lastPart(cause.name).toLowerCase());
    return column === null && this.after.gapsAt(written).some((gap) => gap.file === file && refersToIt(gap));
  }

  /** An edit above a statement moves it to another line. */
  private stillRuns({ file, action, writes: [written = ""] }: Step): boolean {
    const ids = unique(this.after.edgesAt(written, "upstream").map(({ step }) => step));
    return this.after.stepsNamed(ids).some((step) => step.file === file && step.action === action);
  }

  /** An earlier migration is done with by then, unless it made a routine, or a view that is still there. */
  private isDone(step: Step, change: Change): boolean {
    const { file = "", migrated } = change;
    if (!hasRunBy(step, change) && (migrated || this.oldFiles.has(file) || !runsBefore(step.file, file))) return false;
    return (step.action !== "create view" && step.name === undefined) || this.isDropped(step.writes[0] ?? "");
  }

  private isDropped(dataset: string): boolean {
    return this.after.dataset(dataset)?.removals?.some(({ column }) => column === null) ?? false;
  }

  /** A view's star was expanded when it was made, and a generated column is computed anew, so both need a dropped column. */
  private dependents(change: Change, lost: readonly Endpoint[]): Break[] {
    if (!change.migrated || change.change !== "removed") return [];
    return lost.flatMap((names) => {
      const edges = this.after.edgesAt(names.dataset, "downstream").filter(({ from }) => from.column === names.column);
      const steps = new Map(
        this.after.stepsNamed(unique(edges.map(({ step }) => step))).map((step) => [step.id, step]),
      );
      return edges.flatMap(({ step: id, to, line }): Break[] => {
        const step = steps.get(id);
        if (!step || names.column === null || !hasRunBy(step, change) || this.isDropped(to.dataset)) return [];
        const isGenerated =
          step.action === "create table" &&
          to.dataset === names.dataset &&
          to.column !== names.column &&
          this.stillHas(to);
        const isNeeded = step.action === "create view" || (isGenerated && !this.ties.mayBeReleased(step, change));
        return isNeeded ? [{ step, names, through: [], how: "reads", line: line ?? step.line }] : [];
      });
    });
  }

  /** A dataset further down may now make the column itself, as `new_name AS old_name` does. */
  private stillHas({ dataset, column }: Endpoint): boolean {
    const now = this.after.dataset(dataset);
    if (!now || column === null) return false;
    if (now.columnsKnown) return spelling(now.columns, column) !== undefined;
    return this.after.edgesAt(dataset, "upstream").some((edge) => edge.to.column === column && !isStarred(edge));
  }

  /** A script that may run before or after an ALTER has the columns of both. Those that only a star brings go in the end. */
  private losesAfter(change: Change, { dataset, column }: Endpoint, gone: ReadonlySet<string>): boolean {
    const edges = change.migrated
      ? this.after.edgesAt(dataset, "upstream").filter(({ to }) => to.column === column)
      : [];
    const isLost = (edge: GraphEdge): boolean =>
      isStarred(edge) && gone.has(keyOf(edge.from)) && !hasRunBy({ file: edge.file, line: edge.line ?? 0 }, change);
    return edges.length > 0 && edges.every(isLost);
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
    // A TRUNCATE or an ALTER has no edge.
    const others = column === null ? (this.writers.get(dataset) ?? []).filter(({ id }) => !edges.has(id)) : [];
    const defines = ({ action, writes }: Step): boolean =>
      column === null
        ? writes[0] === dataset && ACTIONS[action].creates === true
        : writes[0] === dataset && ACTIONS[action].defines === true;
    return [...this.after.stepsNamed([...edges.keys()]), ...others]
      .filter((step) => (step.origin !== "log" || this.uncommitted.has(step.id)) && !defines(step))
      .map((step) => {
        const edge = edges.get(step.id);
        return {
          step,
          names: { dataset, column },
          through,
          how: edge && reading.includes(edge) ? "reads" : "writes",
          line: edge?.line ?? step.line,
          uncertain: edge?.certain === false || undefined,
        };
      });
  }
}
