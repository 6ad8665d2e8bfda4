// What every log format is turned into.

import type { LogTimes } from "./log-times.ts";
import type { Disconnection, PathChange, Report } from "./reports/report.ts";

export type Outcome =
  /** It ran to its end. */
  | "done"
  /** It was logged before it ran, so an `error` may follow. */
  | "started"
  | "failed"
  /** A failure, reported after the statement itself. */
  | "error"
  /** The log cannot say whether it changed anything. */
  | "doubtful"
  /** A whole script, whose statements may be logged one by one as well. */
  | "script"
  /** A total of many executions, with no order or connection. */
  | "total"
  /** The warehouse's own account of a query, with no SQL. Where the query's text is imported too, the text wins. */
  | "reported"
  /** A definition read from a catalog. Nothing ran. */
  | "defined";

/** Where the rows of a plain SELECT went, if its tool signed it. */
export interface Sink {
  readonly kind: "dashboard" | "spreadsheet";
  readonly name: string;
}

export interface LogEntry {
  /** As logged, with its data values and secrets. It goes no further than `shapeOf`. */
  readonly sql: string;
  /** What the log says in fields of its own. These stand in place of `sql`. */
  readonly reports?: readonly (Report | PathChange | Disconnection)[] | undefined;
  /** The line or row of the log. */
  readonly line: number;
  readonly outcome: Outcome;
  /** Milliseconds since 1970. */
  readonly time?: number | undefined;
  /** The warehouse's id for this one execution. */
  readonly id?: string | undefined;
  readonly session?: string | undefined;
  readonly user?: string | undefined;
  readonly client?: string | undefined;
  readonly database?: string | undefined;
  readonly schema?: string | undefined;
  /** Free text in which a tool may have signed: a query tag or labels. */
  readonly tag?: string | undefined;
  /** The log kept only the start of the text. */
  readonly cut?: boolean | undefined;
  /** For a `total`. */
  readonly count?: number | undefined;
  readonly lastTime?: number | undefined;
  /** In milliseconds. Set only where the server may have logged it because it was slow. */
  readonly duration?: number | undefined;
  /** The reader inferred it, so it is no line of the log. */
  readonly implied?: true | undefined;
  /** Set where the row says, and the format does not. */
  readonly dialect?: string | undefined;
}

/** Why a row or a message adds nothing to the graph. Each is shown after a count. */
export type PassedOver =
  | "failed"
  | "moving no data"
  | "headings or totals"
  | "server messages"
  | "commands that run no SQL"
  | "parts of another entry"
  | "not yet finished"
  | "the warehouse's own work";

/**
 * Takes what a reader finds. A reader gives it every row or message, as an entry, as passed over or as broken.
 * Calls are synchronous, because a million awaits would cost more than the parsing.
 */
export interface LogConsumer {
  readonly times: LogTimes;
  /** Called once, before the first entry. */
  recognised(format: LogFormat): void;
  entry(entry: LogEntry): void;
  /** One piece of an entry's text. The pieces may come in any order. */
  chunk(entry: LogEntry, group: string, sequence: number, width: number): void;
  passOver(reason: PassedOver): void;
  broken(line: number, reason: string): void;
  /** The log shows that the server recorded only a sample of its statements. */
  sampled(): void;
}

export interface LogFormat {
  readonly name: string;
  readonly dialect?: string | undefined;
  /** What the format cannot tell, to say after each import. */
  readonly caveat?: string | undefined;
  /** The server chooses which statements it keeps. */
  readonly isSample?: boolean | undefined;
  /** What to check where a log holds no statements. */
  readonly whenEmpty?: string | undefined;
}

/** A row that cannot be used. It is counted and reported, and the others are imported. */
export class BrokenRow extends Error {}
