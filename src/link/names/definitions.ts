// What all the inputs together say about each table's columns.

import { append, compareText, getOrAdd, groupBy, unique } from "../../model/collections.ts";
import { type ColumnList, distinct, isComplete, UNKNOWN_COLUMNS } from "../../model/dataset.ts";
import { nearestTo } from "../../model/folders.ts";
import { applyEvent, type InputFacts, type InputKind, type TableEvent } from "../../model/input.ts";
import { inRunningOrder, runsBefore, seriesOf } from "../../model/migrations.ts";
import type { Runs } from "../../model/runs.ts";
import { Names } from "./names.ts";

export interface LinkedInput {
  readonly path: string;
  readonly kind: InputKind;
  readonly facts: InputFacts;
  readonly runs?: Runs | undefined;
}

/** A job of the logs is found where it first ran. */
export function placeIn({ path, runs }: LinkedInput, line: number | undefined): { file: string; line: number } {
  return runs ? { file: runs.file, line: runs.line } : { file: path, line: line ?? 1 };
}

interface Contribution {
  readonly input: LinkedInput;
  readonly events: readonly TableEvent[];
}

export class Definitions {
  readonly names = new Names();
  /** By key, then by the input's path. */
  private readonly byKey = new Map<string, Map<string, Contribution>>();
  private readonly keysOf = new Map<string, readonly string[]>();

  constructor(inputs: Iterable<LinkedInput>) {
    for (const input of inputs) this.set(input);
  }

  set(input: LinkedInput): void {
    this.names.add(input.facts);
    for (const key of this.keysOf.get(input.path) ?? []) this.byKey.get(key)?.delete(input.path);
    const grouped = groupBy(input.facts.events, ({ dataset }) => dataset);
    for (const [key, events] of grouped) getOrAdd(this.byKey, key, () => new Map()).set(input.path, { input, events });
    this.keysOf.set(input.path, [...grouped.keys()]);
  }

  /** The paths of the inputs that create or alter a table. */
  definers(key: string): string[] {
    return this.contributions(key).map(({ input }) => input.path);
  }

  /** The columns that the engine fills, by any definition. */
  automatic(key: string): string[] {
    const events = this.contributions(key).flatMap((contribution) => contribution.events);
    return unique(events.flatMap((event) => (event.kind === "create" && event.automatic) || [])).sort();
  }

  creates(key: string): boolean {
    return [...(this.byKey.get(key)?.values() ?? [])].some(creates);
  }

  /**
   * A script replays its own changes as it goes, so `reader` names the one to leave out.
   * Where definitions differ, a column in any of them counts, and the repository's win over an export's.
   */
  columns(key: string, reader?: string): ColumnList | undefined {
    const all = seenBy(reader, this.contributions(key));
    if (all.length === 0) return undefined;
    const [event, another] = all.length === 1 ? (all[0] as Contribution).events : [];
    if (event?.kind === "create" && !another && event.columns.length > 0) return event.columns;
    const ranAt = ({ input }: Contribution): string => input.runs?.last ?? "";
    all.sort(
      (a, b) =>
        compareText(ranAt(a), ranAt(b)) ||
        inRunningOrder(a.input.path, b.input.path) ||
        compareText(a.input.path, b.input.path),
    );
    const current = withSeriesJoined(all);
    const creating = current.filter(creates);
    const defined = creating.flatMap(({ input, events }) =>
      versions(events).map((columns) => ({ input, events, columns })),
    );
    const complete = defined.filter(({ columns }) => isComplete(columns));
    const scanned = complete.filter(({ input }) => input.kind === "sql");
    const derived = complete.filter(({ events }) => !events.some((event) => event.kind === "create" && event.observed));
    // A table that is written for several engines may lose a column in one. The readers beside that one then break.
    const nearest = reader === undefined ? scanned : nearestTo(reader, scanned, ({ input }) => input.path);
    const chosen = [nearest, derived, complete].find((found) => found.length > 0) ?? defined;
    const merged =
      chosen.length === 1 ? (chosen[0]?.columns ?? []) : distinct(chosen.flatMap(({ columns }) => columns));
    // Migrations run in the order of their names. A logged change is undone by a later CREATE.
    const createdAt = creating.length > 0 ? ranAt(creating.at(-1) as Contribution) : "";
    const changes = current
      .filter((change) => !creating.includes(change) && (!change.input.runs || ranAt(change) >= createdAt))
      .flatMap(({ events }) => events);
    return changes.reduce(applyEvent, merged.length > 0 ? merged : UNKNOWN_COLUMNS);
  }

  contributions(key: string): Contribution[] {
    const found: Contribution[] = [];
    for (const spelling of this.names.spellings(key)) append(found, this.byKey.get(spelling)?.values() ?? []);
    return found;
  }
}

export function creates({ events }: Contribution): boolean {
  return events.some(({ kind }) => kind === "create");
}

export function createsAnew({ events }: Contribution): boolean {
  return events.some((event) => event.kind === "create" && !event.ifAbsent);
}

/** A migration sees a table as the earlier ones left it. */
function seenBy(reader: string | undefined, all: readonly Contribution[]): Contribution[] {
  const others = all.filter(({ input }) => input.path !== reader);
  if (reader === undefined || seriesOf(reader) === undefined) return others;
  const [earlier, later] = [false, true].map((wanted) =>
    others.filter(({ input }) => runsBefore(reader, input.path) === wanted),
  ) as [Contribution[], Contribution[]];
  if (earlier.some(creates) || !later.some(creates)) return earlier;
  // It runs before the table is made, so the numbers are not the true order. It sees the table until that is made again.
  const [, remade] = later
    .filter(createsAnew)
    .map(({ input }) => input.path)
    .sort(inRunningOrder);
  return [...earlier, ...later.filter(({ input }) => remade === undefined || runsBefore(input.path, remade))];
}

/** A series of migrations counts as one script, from the last of them that makes the table anew. */
function withSeriesJoined(ordered: readonly Contribution[]): readonly Contribution[] {
  if (ordered.length === 1) return ordered;
  const series = groupBy(
    ordered,
    (each) => (each.input.kind === "sql" ? seriesOf(each.input.path) : undefined) ?? each,
  );
  return [...series.values()].map((scripts) => {
    const from = scripts.findLastIndex(createsAnew);
    const live = scripts.slice(Math.max(0, from));
    return { input: (live[0] as Contribution).input, events: live.flatMap(({ events }) => events) };
  });
}

/** The columns after each CREATE in one file and the changes that follow it. */
function versions(events: readonly TableEvent[]): ColumnList[] {
  const found: ColumnList[] = [];
  for (const event of events) {
    if (event.kind === "create") found.unshift(event.columns);
    else if (found[0]) found[0] = applyEvent(found[0], event);
  }
  return found;
}
