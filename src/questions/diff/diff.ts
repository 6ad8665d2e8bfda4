// Each change between two versions, classed by what it does to the rest.

import type { Acceptance } from "../../link/gaps/accepted-gaps.ts";
import { unique } from "../../model/collections.ts";
import { type GraphGap, isUnread } from "../../model/gap.ts";
import type { ComparedGraph, GraphReader } from "../../model/graph-reader.ts";
import type { FileOwners } from "../impact/owners.ts";
import { type Grounds, groundsOf } from "../walk/evidence.ts";
import { type Change, findChanges } from "./changes.ts";
import { Judge } from "./classify.ts";
import { lostKeyErrors } from "./lost-keys.ts";
import { newRefusals, withMisfits } from "./misfits.ts";
import { UnreadFiles } from "./unread-files.ts";
import { UnreadSql } from "./unread-sql.ts";
import { CLASSES, type ClassedChange, classed } from "./verdict.ts";

export interface Diff extends Grounds {
  /** A change is breaking, or a new gap is an error. */
  readonly breaking: boolean;
  /** How many files the older version has. With none, everything counts as added. */
  readonly filesBefore: number;
  /** Worst first. */
  readonly changes: readonly ClassedChange[];
  readonly newGaps: readonly GraphGap[];
  readonly closedGaps: readonly GraphGap[];
}

/** `acceptances` are those of the new version's lineage.yaml. */
export function diff(
  before: ComparedGraph,
  after: ComparedGraph,
  ownersOfFile: FileOwners,
  acceptances: readonly Acceptance[],
): Diff {
  const logs = new Set(after.logs().map(({ name }) => name));
  // Once a statement is edited, its logged runs no longer match it. Their gaps are no news.
  const onlyIn = (one: GraphReader, other: GraphReader): GraphGap[] => {
    const known = new Set(other.gaps().map(({ id }) => id));
    return one.gaps().filter(({ id, file }) => !known.has(id) && !logs.has(file ?? ""));
  };
  const newGaps = [...onlyIn(after, before), ...newRefusals(before, after), ...lostKeyErrors(before, after)];
  const closedGaps = onlyIn(before, after);
  const unreadable = new Set(newGaps.filter(({ kind }) => isUnread(kind)).map(({ file }) => file));
  const judge = new Judge(before, after, new Set(closedGaps.map(({ id }) => id)), ownersOfFile);
  const errors = newGaps.filter(({ severity, accepted }) => severity === "error" && accepted === undefined);
  const unread = new UnreadFiles(before, after, acceptances);
  const unreadSql = new UnreadSql(before, after, acceptances);
  const judged = (change: Change): ClassedChange =>
    classed(unreadSql.addTo(unread.addTo(withMisfits(judge.findings(change), errors, after))));
  const found = findChanges(before, after, unreadable);
  const isGone = ({ column, change }: Change): boolean => column === null && ["removed", "renamed"].includes(change);
  const gone = found.filter(isGone).map(judged);
  const fallout = falloutOf(gone, before, after);
  const changes = [
    ...gone,
    ...found.filter((change) => !isGone(change) && !fallout.datasets.has(change.dataset)).map(judged),
  ];
  changes.sort((a, b) => CLASSES.indexOf(a.class) - CLASSES.indexOf(b.class));
  return {
    breaking: changes[0]?.class === "breaking" || errors.length > 0,
    filesBefore: before.scripts().length,
    changes,
    newGaps: newGaps.filter(({ severity, file }) => severity === "error" || !fallout.files.has(file)),
    // A mention is not mended by removing what it names.
    closedGaps: closedGaps.filter(({ id }) => !changes.some(({ mentions }) => mentions?.some((gap) => gap.id === id))),
    ...groundsOf(after, [...changes.flatMap((change) => change.impact?.gaps ?? []), ...unread.editGaps()]),
  };
}

/**
 * What lies below a table that is gone, and was not itself edited. Its columns and sources seem to change, since it can
 * no longer be read in full. The table's own entry lists it.
 */
function falloutOf(
  gone: readonly ClassedChange[],
  before: ComparedGraph,
  after: ComparedGraph,
): { datasets: ReadonlySet<string>; files: ReadonlySet<string | undefined> } {
  const broken = unique(gone.flatMap(({ impact }) => impact?.breaks.flatMap(({ step }) => step.writes) ?? []));
  const below = new Set(broken);
  for (const name of below) for (const next of before.neighbours(name, "downstream")) below.add(next);
  const checksums = new Map(before.files().map(({ path, sha256 }) => [path, sha256]));
  const same = new Set(after.files().flatMap(({ path, sha256 }) => (checksums.get(path) === sha256 ? [path] : [])));
  const steps = below.size > 0 ? [...before.steps(), ...after.steps()].filter(({ origin }) => origin === "file") : [];
  for (const { file, writes } of steps) if (!same.has(file)) for (const name of writes) below.delete(name);
  const files = steps.filter(({ writes }) => writes.some((name) => below.has(name))).map(({ file }) => file);
  return { datasets: below, files: new Set(files) };
}
