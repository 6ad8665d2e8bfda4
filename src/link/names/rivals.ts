// Whether the files that create a table of one name make one table, or several. It goes only by facts that do not depend
// on how names were bound, so that a rescan ends where a fresh scan does.

import { writtenKey } from "../../model/bound-keys.ts";
import { compareText, groupBy, unique } from "../../model/collections.ts";
import { hasDottedName, isComplete } from "../../model/dataset.ts";
import { differOnlyByEngine, enclosing, folderOf, isStepFolder } from "../../model/folders.ts";
import type { DatasetUse, InputFacts, Resource, Writer } from "../../model/input.ts";
import { seriesOf } from "../../model/migrations.ts";
import { lastPart } from "../../model/names.ts";

/** A file that creates a table. */
export interface Maker {
  readonly path: string;
  /** The table's, as written. */
  readonly key: string;
  readonly facts: InputFacts;
  /** Set for a dbt model. */
  readonly model?: Resource | undefined;
}

/** One of the tables that go by a name. */
export interface Rival {
  readonly makers: readonly Maker[];
  /** The widest folders that hold its makers and no other table's. It is named after the first. */
  readonly folders: readonly string[];
  /** Some file in those folders gives it rows. */
  readonly isFilled: boolean;
  /** Its folder is listed under `scopes`. */
  readonly isDeclared?: boolean;
}

/** The paths of the files that give rows to a table of the name. */
export type Fillers = readonly string[];

const FULL_NAME_PARTS = 3;
/** A table is compared with no more than this many others, which keeps a thousand folders with a `tmp` each linear. */
const MOST_COMPARED = 16;

/** A series of migrations is in one folder, although each may have a folder of its own. */
export function homeOf({ path }: Pick<Maker, "path">): string {
  return folderOf(seriesOf(path) ?? path);
}

export function hasFullName({ key }: Maker): boolean {
  return key.split(".").length >= FULL_NAME_PARTS;
}

/** The tables that scripts make, where no `scopes` say which they are. `taken` are the folders around a dbt model of the name. */
export function inferredRivals(makers: readonly Maker[], fillers: Fillers, taken: ReadonlySet<string>): Rival[] {
  if (makers.length === 1 && taken.size === 0) return [{ makers, folders: ["."], isFilled: fillers.length > 0 }];
  const homes = fillers.map((path) => homeOf({ path }));
  const [filledIn, filledUnder] = [new Set(homes), new Set(homes.flatMap(enclosing))];
  const under = (folder: string, inside: readonly Maker[]): Rival[] => {
    const childOf = (maker: Maker): string => enclosing(homeOf(maker)).find((at) => folderOf(at) === folder) ?? folder;
    const sides = groupBy(inside, (maker) => (homeOf(maker) === folder ? folder : childOf(maker)));
    const rivals = merged(
      [...sides].flatMap(([side, own]) =>
        side === folder ? [{ makers: own, folders: [folder], isFilled: filledIn.has(folder) }] : under(side, own),
      ),
    );
    return rivals.length > 1 || taken.has(folder)
      ? rivals
      : [{ makers: inside, folders: [folder], isFilled: filledUnder.has(folder) }];
  };
  return makers.length === 0 ? [] : under(".", makers);
}

function merged(sides: readonly Rival[]): Rival[] {
  const rivals: Rival[] = [];
  const inOrder = sides.toSorted(
    (a, b) => Number(b.isFilled) - Number(a.isFilled) || compareText(a.folders[0] ?? "", b.folders[0] ?? ""),
  );
  for (const side of inOrder) {
    const at = rivals.slice(0, MOST_COMPARED).findIndex((rival) => areOneTable(rival, side));
    const same = rivals[at];
    if (!same) rivals.push(side);
    else
      rivals[at] = { ...same, makers: [...same.makers, ...side.makers], folders: [...same.folders, ...side.folders] };
  }
  return rivals;
}

/** Only the other version that `diff` compares has it. */
export function isAbsent({ makers }: Rival): boolean {
  return makers.every(({ facts }) => facts.absentFrom !== undefined);
}

export function areOneTable(one: Rival, other: Rival): boolean {
  if (isAbsent(one) || isAbsent(other)) return false;
  if (other.makers.some((maker) => hasFullName(maker) && one.makers.some(({ key }) => key === maker.key))) return true;
  const [own = ".", theirs = "."] = [one.folders[0], other.folders[0]];
  if (isStepFolder(own) && isStepFolder(theirs) && folderOf(own) === folderOf(theirs)) return true;
  // One folder may only declare what another fills: DDL, a schema dump or a test's set-up.
  if (!(one.isFilled && other.isFilled) && overlap(one, other, columnsOf) > 0.5) return true;
  const isPort = one.folders.some((folder) => other.folders.some((port) => differOnlyByEngine(folder, port)));
  return isPort && overlap(one, other, sourcesOf) > 0;
}

/** The share of the shorter list that is in the other. What is unknown agrees with anything. */
function overlap(one: Rival, other: Rival, listOf: (maker: Maker) => string[]): number {
  const [first, second] = [one, other].map(({ makers }) => unique(makers.slice(0, MOST_COMPARED).flatMap(listOf)));
  const shorter = Math.min(first?.length ?? 0, second?.length ?? 0);
  const known = new Set(second);
  return shorter === 0 ? 1 : (first ?? []).filter((item) => known.has(item)).length / shorter;
}

/** The last parts of the tables that it fills the table from, apart from those that it makes itself, such as partitions. */
function sourcesOf(maker: Maker): string[] {
  const own = new Set(maker.facts.events.map(({ dataset }) => dataset));
  return writersOf(maker)
    .flatMap(({ reads }) => reads)
    .filter((read) => hasDottedName({ key: read }) && !own.has(read))
    .map((read) => lastPart(writtenKey(read)).toLowerCase());
}

/** Only those that the file names itself. What a star brings depends on how names were bound. */
function columnsOf(maker: Maker): string[] {
  const { key, facts } = maker;
  const reads = new Set(writersOf(maker)[0]?.reads);
  // A table that is only read into itself has no `starred`.
  const mayBeStarred = (use: DatasetUse): boolean => use.starred !== undefined || use.readAt === undefined;
  if (facts.datasets.some((use) => reads.has(use.key) && mayBeStarred(use))) return [];
  const created = facts.events.find(({ kind, dataset }) => kind === "create" && writtenKey(dataset) === key);
  return created?.kind === "create" && isComplete(created.columns)
    ? created.columns.map((column) => column.toLowerCase())
    : [];
}

function writersOf({ key, facts }: Maker): Writer[] {
  return facts.writers.filter(({ writes }) => writes.some((written) => writtenKey(written) === key));
}
