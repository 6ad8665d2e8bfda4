// Which of a table's definitions and ALTERs a script sees. Where that is not known, it sees the table both ways.

import { compareText, groupBy, uniqueValues } from "../../model/collections.ts";
import { type ColumnList, distinct, isComplete, spelling } from "../../model/dataset.ts";
import { applyEvent, type TableEvent } from "../../model/input.ts";
import { runningKey } from "../../model/migrations.ts";
import type { Runs } from "../../model/runs.ts";
import type { LinkedInput } from "../names/definitions.ts";
import { comparePositions, type RunOrder, type Turn } from "./run-order.ts";

/** What one input does to one table. */
export interface Contribution {
  readonly input: LinkedInput;
  readonly events: readonly TableEvent[];
}

interface TimedContribution extends Contribution {
  readonly turn: Turn;
}

export interface Seen {
  /** Oldest first. A series of scripts counts as one, from the last of them that makes the table anew. */
  readonly sure: readonly Contribution[];
  /** Changes to its columns that may or may not have happened. */
  readonly unsure: readonly TableEvent[];
}

/** A script is read once for each way that a table may look. Past this many, the stages between are taken together. */
const MOST_SHAPES = 4;

export function creates({ events }: Contribution): boolean {
  return events.some(({ kind }) => kind === "create");
}

export function createsAnew({ events }: Contribution): boolean {
  return events.some((event) => event.kind === "create" && !event.ifAbsent);
}

/** With no `reader`, what is left after all of them. A script replays its own changes, so those are left out. */
export function seenBy(reader: string | undefined, all: readonly Contribution[], order: RunOrder): Seen {
  const others = all.filter(({ input }) => input.path !== reader);
  if (onlyCreateAlike(others)) return { sure: others.slice(0, 1), unsure: [] };
  const series = [...groupBy(piecesOf(others, order), ({ turn }) => turn.series).values()];
  for (const pieces of series)
    pieces.sort(
      (a, b) => comparePositions(a.turn.position, b.turn.position) || compareText(a.input.path, b.input.path),
    );
  const ages = new Map(series.map((pieces) => [pieces, ageOf(pieces[0] as TimedContribution)]));
  series.sort((a, b) => compareText(ages.get(a) ?? "", ages.get(b) ?? ""));
  if (reader === undefined) return { sure: series.map(joined), unsure: [] };
  const [turn, runs] = [order.turnOf(reader), order.runsOf(reader)];
  const seen = series.map((pieces): Seen => {
    const [{ turn: other, input }] = pieces as [TimedContribution];
    if (other.series === turn.series) {
      const isMadeOutside = series.some((each) => each !== pieces && each.some(creates));
      return seenInSeries(turn, pieces, isMadeOutside);
    }
    if (runs && input.runs && !pieces.some(creates)) return seenInLog(runs, input.runs, pieces);
    // Other scripts see a table as its migrations, or the script that makes it, left it.
    const isSettled = other.sort !== "script" || input.runs !== undefined || pieces.some(creates);
    return isSettled && !(turn.floats && other.sort === "script")
      ? { sure: [joined(pieces)], unsure: [] }
      : unordered(pieces);
  });
  return { sure: seen.flatMap(({ sure }) => sure), unsure: seen.flatMap(({ unsure }) => unsure) };
}

/** Order cannot matter to a table that is never changed, and that is created once, or always with the same known columns. */
function onlyCreateAlike(all: readonly Contribution[]): boolean {
  const first = all[0]?.events[0];
  if (first?.kind !== "create" || (all.length > 1 && !isComplete(first.columns))) return false;
  const isAlike = (event: TableEvent): boolean =>
    event.kind === "create" &&
    event.columns.length === first.columns.length &&
    event.columns.every((column, at) => column === first.columns[at]);
  return all.every(({ events }) => events.length === 1 && events.every(isAlike));
}

/** A runner's own statements stand between the scripts that it includes. */
function piecesOf(all: readonly Contribution[], order: RunOrder): TimedContribution[] {
  return all.flatMap(({ input, events }) => {
    const turn = order.turnOf(input.path);
    if (events[0]?.at === undefined) return { input, events, turn };
    return Array.from(
      groupBy(events, ({ at }) => at ?? 0),
      ([at, own]) => ({ input, events: own, turn: { ...turn, position: [...turn.position, at] } }),
    );
  });
}

/** Where nothing else orders them, files go by name, and then logged queries by time. */
function ageOf({ input }: Contribution): string {
  return `${input.runs?.last ?? ""}\0${runningKey(input.path)}`;
}

function joined(pieces: readonly Contribution[]): Contribution {
  const from = pieces.findLastIndex(createsAnew);
  const live = pieces.slice(Math.max(0, from));
  return { input: (live[0] as Contribution).input, events: live.flatMap(({ events }) => events) };
}

/** Each CREATE is one more definition, and each change may or may not have been made. */
function unordered(pieces: readonly Contribution[]): Seen {
  return {
    sure: pieces
      .filter(creates)
      .map(({ input, events }) => ({ input, events: events.filter(({ kind }) => kind === "create") })),
    unsure: pieces.flatMap(({ events }) => events.filter(({ kind }) => kind !== "create")),
  };
}

function seenInSeries({ position, sort }: Turn, pieces: readonly TimedContribution[], isMadeOutside: boolean): Seen {
  const sides = groupBy(pieces, ({ turn }) => Math.sign(comparePositions(turn.position, position)));
  const [earlier = [], included = [], later = []] = [-1, 0, 1].map((side) => sides.get(side));
  const sure = earlier.length > 0 ? [joined(earlier)] : [];
  let open = included;
  if (!isMadeOutside && ![...earlier, ...included].some(creates) && later.some(creates)) {
    // It runs before the table is made, so this is not the true order. It sees the table until that is made again.
    const [, remade] = later.filter(createsAnew);
    open = [...included, ...later.slice(0, remade && later.indexOf(remade))];
  } else if (sort !== "migration" && !earlier.some(createsAnew)) open = [...included, ...later];
  // What comes later in a series that runs again has also happened the night before.
  const rest = unordered(open);
  return { sure: [...sure, ...rest.sure], unsure: rest.unsure };
}

function seenInLog(reader: Runs, change: Runs, pieces: readonly TimedContribution[]): Seen {
  if (!reader.first || !reader.last || !change.first || !change.last) return unordered(pieces);
  if (change.last < reader.first) return { sure: [joined(pieces)], unsure: [] };
  const { unsure } = unordered(pieces);
  // The table's definition may be newer than the change, which then says what the table had before.
  const undone = unsure.flatMap((event): TableEvent[] => {
    if (event.kind === "rename") return [{ ...event, column: event.to, to: event.column }];
    return event.kind === "remove" ? [{ ...event, kind: "add" }] : [];
  });
  return { sure: [], unsure: change.first > reader.last ? undone : [...undone, ...unsure] };
}

/** The ways that a table's columns may be. Each column that some order of the changes gives is in one of them. */
export function shapesAfter(columns: ColumnList, unsure: readonly TableEvent[]): ColumnList[] {
  if (unsure.length === 0) return [columns];
  // An added column moves no other, so it needs no shape of its own. Nor does a new name among unknown columns.
  const isOpen = !isComplete(columns);
  const changes = unsure.map((event) => (event.kind === "rename" && isOpen ? asAdded(event) : event));
  let shapes = [changes.filter(({ kind }) => kind === "add").reduce(applyEvent, columns)];
  for (const event of changes.filter(({ kind }) => kind !== "add")) {
    const last = shapes.at(-1) as ColumnList;
    const isEarly = event.kind === "rename" && spelling(last, event.column) === undefined;
    const next = applyEvent(last, isEarly ? asAdded(event) : event);
    if (next.length === 0) continue;
    shapes =
      shapes.length < MOST_SHAPES
        ? [...shapes, next]
        : [...shapes.slice(0, -2), distinct(shapes.slice(-2).flat()), next];
  }
  return uniqueValues(shapes);
}

function asAdded({ dataset, to }: Extract<TableEvent, { kind: "rename" }>): TableEvent {
  return { kind: "add", dataset, column: to };
}
