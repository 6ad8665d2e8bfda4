// When statements run, as far as that is known, so that a read sees only the writes that can have come before it.

/** A source's word that a script runs after those with a lower position in the same series. */
export interface ScriptOrder {
  readonly series: string;
  readonly position: number;
}

/** A stretch of time in one series. Times of different series cannot be compared. */
export type Moment = readonly [series: string, first: number, last: number];

/** Each statement takes three ticks: `CREATE OR REPLACE TABLE t AS SELECT … FROM t` reads t, resets it, then writes it. */
export const TICK = { read: 0, reset: 1, write: 2, count: 3 } as const;

/** The series of a script's own statements. Each routine's body is another, since it runs whenever it is called. */
export const MAIN = "";

/** The order inside one script. Datasets go by key. What it leaves out may happen at any time. */
export interface Timeline {
  readonly steps: readonly TimedStep[];
  readonly resets: readonly Reset[];
}

export interface TimedStep {
  readonly step: string;
  readonly at: Moment;
  readonly writes: readonly string[];
  /** A value that came through a scratch table was read before the step ran. */
  readonly reads: readonly (readonly [dataset: string, at: Moment])[];
  /** It makes what it writes. A view's definition also reads its tables whenever the view is read. */
  readonly creates?: "table" | "view" | undefined;
}

/** A statement that always runs, and after which nothing is left of earlier writes. */
export interface Reset {
  readonly dataset: string;
  readonly at: Moment;
  /** TRUNCATE, and not CREATE. */
  readonly keepsColumns?: true | undefined;
}

/** What walks need of a dataset that is read between its writes, or of a view over one. Steps go by id. */
export interface DatasetOrder {
  /** By series, ascending. A series that runs only once starts with a reset. */
  readonly resets: readonly (readonly [series: string, times: readonly number[]])[];
  readonly writes: Readonly<Record<string, Moment>>;
  readonly reads: Readonly<Record<string, Moment>>;
  /** The steps that define views of it. */
  readonly views: readonly string[];
}

/** How many of the ascending `times` are before `time`. */
export function countBefore(times: readonly number[], time: number): number {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((times[middle] as number) < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** `resets` are the dataset's, in the read's series. With none before it, a read sees what the last run left. */
export function sees([series, first, last]: Moment, write: Moment, resets: readonly number[]): boolean {
  const since = resets[countBefore(resets, first) - 1];
  return series !== write[0] || since === undefined || (write[2] > since && write[1] <= last);
}
