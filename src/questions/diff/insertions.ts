// The INSERTs and loads that a change to a table's columns leaves wrong, although they do not name the column.

import { addTo, groupBy } from "../../model/collections.ts";
import { STAR } from "../../model/edge.ts";
import type { Insertion, Positions, Step } from "../../model/step.ts";

export interface Inserting extends Insertion {
  readonly step: Step;
  /** Among its step's insertions. */
  readonly place: number;
}

type Versions = readonly (readonly string[])[];

export class Insertions {
  private readonly current: ReadonlyMap<string, readonly Inserting[]>;
  /** Those of the new version whose values now land in other columns, or are too many or too few. */
  readonly shifted: readonly Inserting[];

  /** `columnsOf` gives a table's columns in the old version and in the new, once all scripts have run. */
  constructor(before: readonly Step[], after: readonly Step[], columnsOf: (dataset: string) => Versions) {
    const earlier = byTable(before);
    this.current = byTable(after);
    this.shifted = [...this.current].flatMap(([dataset, all]) => {
      const old = groupBy(
        earlier.get(dataset)?.flatMap((was) => keysOf(was).map((key) => ({ key, was }))) ?? [],
        ({ key }) => key,
      );
      return all.filter((found) => {
        const twins =
          keysOf(found)
            .map((key) => old.get(key))
            .find(Boolean) ?? [];
        // A statement may have several, as a chain of UNIONs does, and they keep their order.
        const was = (twins.find((twin) => twin.was.place === found.place) ?? twins[0])?.was;
        const now = found.step.name === undefined ? found : asCalled(found, columnsOf);
        return was?.byPosition && now.byPosition && !linesUp(was, now, now.byPosition);
      });
    });
  }

  /** Those of the new version that give the column no value. */
  omitting(dataset: string, column: string): Inserting[] {
    return (this.current.get(dataset) ?? []).filter(({ columns, byPosition }) => {
      const filled = columns.slice(0, byPosition?.given?.length);
      return !filled.includes(column.toLowerCase()) && (byPosition?.given || !filled.includes(STAR));
    });
  }

  /** Whether the step's own facts say where each value lands, so that `shifted` has it if that has changed. */
  areDecided({ facts }: Step, changed: string): boolean {
    const isDecided = ({ dataset, columns, byPosition }: Insertion): boolean =>
      !columns.includes(STAR) && (byPosition?.given !== null || dataset === changed);
    return facts?.insertions?.every(isDecided) ?? false;
  }
}

/** A routine was read with its tables as they were when it was made, and runs with them as they are in the end. */
function asCalled(found: Inserting, columnsOf: (dataset: string) => Versions): Inserting {
  const { step, columns, byPosition } = found;
  const joined = (names: readonly string[]): string => `\0${names.join("\0").toLowerCase()}\0`;
  const updated = (names: readonly string[], tables: readonly string[]): string[] =>
    tables
      .map(columnsOf)
      .reduce(
        (text, [old = [], fresh = []]) =>
          text.includes(joined(fresh)) && fresh.length > old.length
            ? text
            : text.replace(joined(old), () => joined(fresh)),
        joined(names),
      )
      .split("\0")
      .slice(1, -1);
  if (!byPosition) return found;
  const given = byPosition.given && updated(byPosition.given, step.reads);
  const own = found.dataset === step.name ? step.reads : [found.dataset];
  return { ...found, columns: updated(columns, own), byPosition: { ...byPosition, given } };
}

function byTable(steps: readonly Step[]): Map<string, Inserting[]> {
  const found = new Map<string, Inserting[]>();
  for (const step of steps)
    for (const [place, insertion] of (step.facts?.insertions ?? []).entries())
      addTo(found, insertion.dataset, { ...insertion, step, place });
  return found;
}

/** How to find a statement in the other version, surest first. It may have moved, and a load may have other options. */
function keysOf({ step: { file, facts }, byPosition }: Inserting): string[] {
  if (!byPosition) return [];
  const { given } = byPosition;
  return [`${file}\0${facts?.digest}`, `${facts?.digest}`, `${file}\0${given?.join() ?? STAR}`];
}

function linesUp(was: Inserting, now: Inserting, { given, mayBeShort }: Positions): boolean {
  // Values that are unknown are taken to have matched the old columns.
  const valuesOf = (names: Positions["given"] | undefined): string[] =>
    (given && was.byPosition?.given ? (names ?? []) : was.columns).map((name, at, all) =>
      name === "" || all.indexOf(name) < at ? `${at}` : name,
    );
  const [old, fresh] = [valuesOf(was.byPosition?.given), valuesOf(given)];
  const fits = (values: number, columns: number): boolean => values === columns || (mayBeShort && values < columns);
  // Where it did not seem to fit before, the engine fills columns that we do not know of.
  const spare = was.columns.length - old.length;
  if (!fits(fresh.length, now.columns.length) && now.columns.length - fresh.length !== spare) return false;
  return keepsPartners(old, was.columns, fresh, now.columns) && keepsPartners(was.columns, old, now.columns, fresh);
}

/** Each name that is in both `old` and `fresh` stands opposite the same partner, or opposite that one's new name. */
function keepsPartners(
  old: readonly string[],
  oldPartners: readonly string[],
  fresh: readonly string[],
  freshPartners: readonly string[],
): boolean {
  const partnerNow = new Map(fresh.map((name, at) => [name, freshPartners[at]]));
  const [before, after] = [new Set(oldPartners), new Set(freshPartners)];
  return old.every((name, at) => {
    const [was, now] = [oldPartners[at], partnerNow.get(name)];
    if (was === undefined || was === now || !partnerNow.has(name)) return true;
    return now !== undefined && !after.has(was) && !before.has(now);
  });
}
