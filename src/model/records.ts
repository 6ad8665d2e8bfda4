// What cannot be worked out again: where a file came from, and what a script read and wrote.

import { addTo, compareText, groupBy } from "./collections.ts";
import type { DataLocation } from "./data.ts";

export const RECORDS_FOLDER = "lineage-records";
export const RECEIPTS_FILE = `${RECORDS_FOLDER}/receipts.jsonl`;
export const RUNS_FILE = `${RECORDS_FOLDER}/runs.jsonl`;

interface RecordEntry {
  /** A digest of the rest, so that an edit shows. */
  readonly id: string;
  /** When it was written, in UTC. It orders the records, since a merge may shuffle their lines. */
  readonly recorded: string;
  /** The version of lineage that wrote it. */
  readonly tool: string;
  /** Where it was read from. It is not stored. */
  readonly line: number;
}

/** A dataset as it was at one moment. */
export interface DataState extends Omit<DataLocation, "decimal"> {
  /** Its location as one string or, with none, the dataset's name. Versions are counted for each. */
  readonly name: string;
  /** The graph's name for it, where it was given by that. */
  readonly dataset?: string | undefined;
  /** Of a file's bytes, or of a table's rows in any order. Absent, like `version`, where it could not be read. */
  readonly sha256?: string | undefined;
  readonly version?: number | undefined;
  readonly rows?: number | undefined;
  readonly columns?: readonly string[] | undefined;
  /** On a run's output: the run did not write to it. */
  readonly untouched?: true | undefined;
}

export interface Receipt extends RecordEntry, DataState {
  readonly file: string;
  readonly sha256: string;
  readonly version: number;
  readonly bytes: number;
  readonly publisher?: string | undefined;
  readonly licence?: string | undefined;
  /** How it was asked for, in a person's words. */
  readonly request?: string | undefined;
  /** Without credentials, as are the headers. */
  readonly url?: string | undefined;
  readonly headers?: Readonly<Record<string, string>> | undefined;
  readonly response?: Response | undefined;
  /** ISO 8601, with the zone's offset. */
  readonly retrieved: string;
  /** Its raw copy was kept out of git. */
  readonly ignored?: true | undefined;
  /** The id of the receipt before it. */
  readonly supersedes?: string | undefined;
  readonly correction?: { readonly by: string; readonly reason: string } | undefined;
}

export interface Response {
  readonly status: number;
  /** Where redirects led. */
  readonly url?: string | undefined;
  readonly headers: Readonly<Record<string, string>>;
}

export interface RecordedRun extends RecordEntry {
  readonly name: string;
  /** With `***` for each value that was dropped. Empty for a function. */
  readonly command: readonly string[];
  readonly code: readonly { readonly file: string; readonly sha256: string }[];
  /** `dirty`: the code differed from the commit's. */
  readonly git?: { readonly commit: string; readonly dirty: boolean } | undefined;
  readonly started: string;
  readonly finished: string;
  readonly exitStatus: number;
  /** Why it failed. Absent where it succeeded. */
  readonly failure?: string | undefined;
  readonly inputs: readonly DataState[];
  /** A failed run's have only their names, and `untouched`. */
  readonly outputs: readonly DataState[];
  /** What the script reported. */
  readonly counts: Readonly<Record<string, number>>;
  /** For each output column that was stated, the input columns that it comes from. `*` vouches for those of one name. */
  readonly columns?: Readonly<Record<string, readonly string[]>> | undefined;
}

export interface DamagedLine {
  readonly file: string;
  readonly line: number;
  readonly cause: string;
}

/** Oldest first. */
export interface Records {
  readonly receipts: readonly Receipt[];
  readonly runs: readonly RecordedRun[];
  readonly damaged: readonly DamagedLine[];
}

/** What the graph shows of a receipt. */
export type ReceiptSummary = Pick<
  Receipt,
  "id" | "file" | "version" | "sha256" | "publisher" | "licence" | "url" | "retrieved" | "correction"
>;

export interface Version extends DataState {
  readonly sha256: string;
  readonly version: number;
  /** When it was first seen. */
  readonly time: string;
  /** With none of these three, a run came upon it, and no record says what made it. */
  readonly receipt?: Receipt;
  readonly run?: RecordedRun;
  /** It was first read after this run had failed while writing it. */
  readonly failedRun?: RecordedRun;
}

/** A run whose work still stands, and the outputs in which it does. */
export interface StandingRun {
  readonly run: RecordedRun;
  readonly outputs: readonly DataState[];
}

/** The latest for each file. */
export function currentReceipts({ receipts }: Records): Map<string, Receipt> {
  return new Map(receipts.map((receipt) => [receipt.file, receipt]));
}

/** Each name's versions, oldest first. */
export function versionsIn({ receipts, runs }: Records): Map<string, Version[]> {
  const seen = [
    ...receipts.map((receipt) => ({ ...receipt, time: receipt.recorded, receipt })),
    ...runs.flatMap((run) => [
      ...run.inputs.map((state) => ({ ...state, time: run.started })),
      ...run.outputs.map(({ untouched, ...state }) => ({ ...state, time: run.finished, ...(!untouched && { run }) })),
    ]),
  ] as Version[];
  const failures = new Map<string, RecordedRun>();
  const versions = new Map<string, Version[]>();
  for (const state of seen.sort((a, b) => compareText(a.time, b.time))) {
    if (state.run?.failure !== undefined) failures.set(state.name, state.run);
    if (state.sha256 === undefined) continue;
    const failedRun = state.run || state.receipt ? undefined : failures.get(state.name);
    failures.delete(state.name);
    const own = versions.get(state.name) ?? [];
    const last = own.at(-1);
    if (last?.sha256 !== state.sha256) addTo(versions, state.name, failedRun ? { ...state, failedRun } : state);
    // Bytes that a run only read may get their receipt, or their maker, later.
    else if (!last.receipt && !last.run && (state.receipt || state.run)) own[own.length - 1] = state;
  }
  return versions;
}

/** The number that these bytes have, or get. */
export function versionFor(earlier: readonly Version[] = [], sha256: string): number {
  const last = earlier.at(-1);
  return last?.sha256 === sha256 ? last.version : earlier.reduce((most, { version }) => Math.max(most, version), 0) + 1;
}

/**
 * A file is the work of the last run that wrote it, and of those before where that one read it too. Several scripts
 * may each add to a table, so there the last run of each stands.
 */
export function standingRuns({ runs }: Records): StandingRun[] {
  const writes = runs.flatMap((run) => (run.failure === undefined ? run.outputs.map((state) => ({ run, state })) : []));
  const standing = new Set<(typeof writes)[number]>();
  for (const [name, own] of groupBy(writes, ({ state }) => state.name)) {
    const scripts = new Set<string>();
    for (const write of own.toReversed()) {
      const { run, state } = write;
      if (!scripts.has(run.name)) standing.add(write);
      scripts.add(run.name);
      if (state.file === name && !run.inputs.some((input) => input.name === name)) break;
    }
  }
  return [
    ...groupBy(
      writes.filter((write) => standing.has(write)),
      ({ run }) => run,
    ),
  ].map(([run, own]) => ({ run, outputs: own.map(({ state }) => state) }));
}
