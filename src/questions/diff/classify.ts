import { groupBy, unique } from "../../model/collections.ts";
import { spelling } from "../../model/dataset.ts";
import type { Endpoint } from "../../model/edge.ts";
import { nearestTo } from "../../model/folders.ts";
import { type GraphGap, isUnread } from "../../model/gap.ts";
import type { ComparedGraph, GraphReader } from "../../model/graph-reader.ts";
import type { Step } from "../../model/step.ts";
import { constraintsOn, findBreaks, selectionsOf } from "../impact/breaks.ts";
import { countByKind, impact } from "../impact/impact.ts";
import { type FileOwners, ownersOf } from "../impact/owners.ts";
import { groundsOf, hides } from "../walk/evidence.ts";
import { keyOf, walk } from "../walk/walk.ts";
import type { Change } from "./changes.ts";
import { type ColumnEdit, type Refresh, refreshesFor } from "./kept-tables.ts";
import { callsOf } from "./routine-changes.ts";
import { Uses } from "./uses.ts";
import type { Effect, Findings } from "./verdict.ts";

export class Judge {
  private readonly before: GraphReader;
  private readonly after: ComparedGraph;
  private readonly closedGaps: ReadonlySet<string>;
  private readonly ownersOfFile: FileOwners;
  private readonly uses: Uses;

  constructor(before: ComparedGraph, after: ComparedGraph, closedGaps: ReadonlySet<string>, ownersOfFile: FileOwners) {
    this.before = before;
    this.after = after;
    this.closedGaps = closedGaps;
    this.ownersOfFile = ownersOfFile;
    this.uses = new Uses(before, after);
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
    // Columns that were known and no longer are may have gone, as when the table is now made only from itself.
    const isBlurred = this.before.dataset(change.dataset)?.columnsKnown && !graph.dataset(change.dataset)?.columnsKnown;
    const stars = isBlurred ? graph.gapsAt(subject.dataset).filter(({ kind }) => kind === "unexpanded-star") : [];
    const { gaps, complete } = groundsOf(graph, [...effect.gaps, ...unread, ...stars]);
    const isUnbuilt = change.column === null && graph.dataset(change.dataset)?.kind === "ephemeral";
    const selections = isUnbuilt ? selectionsOf(this.before, [subject]) : [];
    const breaks = [...this.uses.omitting(change), ...(change.column === null ? this.uses.shiftedBy(change) : [])];
    return { ...change, impact: { ...effect, breaks, selections, gaps, complete } };
  }

  private ofAddition(change: Change, subject: Endpoint): Findings {
    const { before, after } = this;
    const { column } = subject;
    if (column === null) return change;
    const copies = [...findBreaks(after, walk(after, subject, "downstream")).carriers.keys()].filter(
      ({ dataset }) => dataset === subject.dataset || !spelling(before.dataset(dataset)?.columns ?? [], column),
    );
    const breaks = [...this.uses.omitting(change), ...this.uses.shiftedBy(change)];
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
    const swayed = this.uses.swayedBy(change, copies, after);
    if (breaks.length + refreshes.length + constraints.length + gaps.length + swayed.length === 0) return change;
    const stale = [
      ...swayed,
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

  private refreshesFor(change: ColumnEdit, ends: readonly Endpoint[]): Refresh[] {
    const isRead = (end: Endpoint): boolean =>
      findBreaks(this.after, walk(this.after, end, "downstream")).breaks.some(({ how }) => how === "reads") ||
      constraintsOn(this.after, [end]).length > 0;
    return refreshesFor(
      change,
      ends,
      this.before,
      (dataset) => this.uses.writers.get(dataset)?.find(({ facts }) => facts?.onSchemaChange),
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
    const rows = unique([...datasets, ...effect.values.map(({ dataset }) => dataset), ...effect.rows]);
    return { ...effect, values: [], rows, counts: countByKind(this.after, rows) };
  }

  private ofRoutine(change: Change): Findings {
    const calls = callsOf(change.dataset, this.after);
    const fed = unique(calls.flatMap(({ step }) => step.writes));
    const below = this.effectBelow(fed);
    const isGone = change.change === "removed";
    return {
      ...change,
      impact: { ...below, breaks: isGone ? calls : [] },
    };
  }

  private ofRemoval(change: Change, subject: Endpoint): Findings {
    const { before, after } = this;
    const earlier = walk(before, subject, "downstream");
    const found = findBreaks(before, earlier);
    const gone = new Set<string>();
    // Partitions keep their names when their table is renamed.
    const carriers = [...found.carriers].slice(
      0,
      subject.column === null && change.change === "renamed" ? 1 : undefined,
    );
    const lost = carriers.filter(
      ([end]) =>
        (end === earlier.start || !this.uses.stillHas(end) || this.uses.losesAfter(change, end, gone)) &&
        gone.add(keyOf(end)),
    );
    const shifted = found.breaks.filter(
      ({ how, step }) =>
        how === "position" &&
        change.change === "removed" &&
        !this.uses.insertions.areDecided(step, subject.dataset) &&
        this.uses.stillRuns(step),
    );
    const refreshes = this.refreshesFor(
      change.change === "removed" ? "removed" : "renamed",
      lost.map(([end]) => end),
    );
    const dangling = found.breaks.filter(({ step }) => this.uses.stillRefers(step, change));
    const failing = [
      ...lost.flatMap(([end, through]) => this.uses.stillNaming(end, through)),
      ...shifted,
      ...(subject.column === null ? [] : this.uses.shiftedBy(change)),
      ...dangling,
    ].filter(({ step }) => !this.uses.isDone(step, change) && mayUseEditedCreate(step, change));
    const breaks = [
      ...groupBy(
        [
          ...failing,
          ...this.uses.dependents(
            change,
            lost.map(([end]) => end),
          ),
        ],
        ({ step }) => step.id,
      ).values(),
    ].flatMap((same) => same.slice(0, 1));
    const constraints = this.uses.ties.brokenBy(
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
    const { rows } = this.effectBelow(
      unique([
        ...stale,
        ...this.uses.swayedBy(
          change,
          lost.map(([end]) => end),
          before,
        ),
      ]),
    );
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
}

/** Of several files that create a table, a statement is taken to run with the nearest, as a port for one engine does. */
function mayUseEditedCreate(step: Step, { file = "", keptIn }: Change): boolean {
  return (
    !keptIn || (!keptIn.includes(step.file) && nearestTo(step.file, [file, ...keptIn], (path) => path).includes(file))
  );
}
