// What a log, or a file of OpenLineage's events, does not tell.

export type LogCause =
  /** Rows of an import that could not be read. */
  | { readonly type: "broken-rows"; readonly log: string }
  /** A log with no times, which `--as-of` leaves out. */
  | { readonly type: "untimed-log"; readonly log: string };
