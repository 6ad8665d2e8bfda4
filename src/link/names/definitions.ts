// What all the inputs together say about each table's columns.

import { append, getOrAdd, groupBy, unique } from "../../model/collections.ts";
import { type ColumnList, distinct, isComplete, spelling, UNKNOWN_COLUMNS } from "../../model/dataset.ts";
import { nearestTo } from "../../model/folders.ts";
import { applyEvent, type InputFacts, type InputKind, type TableEvent } from "../../model/input.ts";
import type { Runs } from "../../model/runs.ts";
import { type Contribution, creates, seenBy, shapesAfter } from "../order/column-changes.ts";
import { RunOrder } from "../order/run-order.ts";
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

export class Definitions {
  readonly names = new Names();
  readonly order = new RunOrder();
  /** By key, then by the input's path. */
  private readonly byKey = new Map<string, Map<string, Contribution>>();
  private readonly keysOf = new Map<string, readonly string[]>();

  constructor(inputs: Iterable<LinkedInput>) {
    for (const input of inputs) this.set(input);
  }

  set(input: LinkedInput): void {
    this.names.add(input.facts);
    this.order.set(input);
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

  /** Every column that the table may have for `reader`, or with no reader, when all scripts have run. */
  columns(key: string, reader?: string): ColumnList | undefined {
    const shapes = this.shapes(key, reader);
    return shapes && anyOf(shapes);
  }

  /** One list of columns, or several where it is not known whether another script's ALTER has run. */
  shapes(key: string, reader?: string): ColumnList[] | undefined {
    // An heir has its ancestors' columns as they are now, whatever they were when it was made.
    return this.ancestors(key).reduce(
      (shapes, ancestor) => {
        const inherited = anyOf(this.ownShapes(ancestor, reader) ?? []);
        if (!isComplete(inherited)) return shapes;
        const ever = this.contributions(ancestor).flatMap(({ events }) => events.flatMap(namesIn));
        return shapes?.map((own) =>
          distinct([...inherited, ...own.filter((name) => spelling(ever, name) === undefined)]),
        );
      },
      this.ownShapes(key, reader),
    );
  }

  /** The tables that it is a partition of or inherits from, nearest first. */
  ancestors(key: string): string[] {
    const line = new Set([key]);
    for (const heir of line)
      for (const { events } of this.contributions(heir))
        for (const event of events) if (event.kind === "inherit") line.add(event.parent);
    return [...line].slice(1);
  }

  private ownShapes(key: string, reader?: string): ColumnList[] | undefined {
    const { sure, unsure } = seenBy(reader, this.contributions(key), this.order);
    if (sure.length + unsure.length === 0) return undefined;
    const ranAt = ({ input }: Contribution): string => input.runs?.last ?? "";
    const creating = sure.filter(creates);
    // A logged change is undone by a later CREATE.
    const createdAt = creating.map(ranAt).sort().at(-1) ?? "";
    const changes = sure
      .filter((change) => !creates(change) && (!change.input.runs || ranAt(change) >= createdAt))
      .flatMap(({ events }) => events);
    return shapesAfter(changes.reduce(applyEvent, this.created(creating, reader)), unsure);
  }

  /** Where definitions differ, a column in any of them counts, and the repository's win over an export's. */
  private created(creating: readonly Contribution[], reader: string | undefined): ColumnList {
    const defined = creating.flatMap(({ input, events }) =>
      versions(events).map((columns) => ({ input, events, columns })),
    );
    const complete = defined.filter(({ columns }) => isComplete(columns));
    const scanned = complete.some(({ input }) => input.kind === "sql")
      ? defined.filter(({ input, columns }) => input.kind === "sql" && (isComplete(columns) || this.isOpenEnded(input)))
      : [];
    const derived = complete.filter(({ events }) => !events.some((event) => event.kind === "create" && event.observed));
    // A table that is written for several engines may lose a column in one. The readers beside that one then break.
    const nearest = reader === undefined ? scanned : nearestTo(reader, scanned, ({ input }) => input.path);
    const chosen = [nearest, derived, complete].find((found) => found.length > 0) ?? defined;
    const merged = anyOf(chosen.map(({ columns }) => columns));
    return merged.length > 0 ? merged : UNKNOWN_COLUMNS;
  }

  /** False where a script's stars lead only round a circle, as from a table to its backup and back, and so add nothing. */
  private isOpenEnded(start: LinkedInput): boolean {
    const inputs = new Set([start]);
    for (const { facts } of inputs) {
      const starred = facts.gaps.flatMap(({ kind, touches }) => (kind === "unexpanded-star" ? touches : []));
      const makers = starred.map(({ dataset }) => this.contributions(dataset).filter(creates));
      if (makers.length === 0 || makers.some((found) => found.length === 0)) return true;
      for (const { input, events } of makers.flat()) if (!versions(events).every(isComplete)) inputs.add(input);
    }
    return false;
  }

  contributions(key: string): Contribution[] {
    const found: Contribution[] = [];
    for (const spelling of this.names.spellings(key)) append(found, this.byKey.get(spelling)?.values() ?? []);
    return found;
  }
}

/** The columns that are in any of the lists. A lone list stays the same object, whose digest is kept. */
export function anyOf(lists: readonly ColumnList[]): ColumnList {
  return lists.length === 1 ? (lists[0] as ColumnList) : distinct(lists.flat());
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

function namesIn(event: TableEvent): readonly string[] {
  return event.kind === "create"
    ? event.columns
    : event.kind === "rename"
      ? [event.to]
      : "column" in event
        ? [event.column]
        : [];
}
