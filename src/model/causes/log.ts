// What a log, or a file of OpenLineage's events, does not tell.

export type LogCause =
  /** Rows of an import that could not be read. */
  | { readonly type: "broken-rows"; readonly log: string }
  /** A log with no times, which `--as-of` leaves out. */
  | { readonly type: "untimed-log"; readonly log: string }
  /** The log has `<redacted>` or nothing in place of a statement's text. */
  | { readonly type: "withheld-text" }
  /** The log kept only the start of a statement, or of a list of what it read. */
  | { readonly type: "cut-entry" }
  /** BigQuery's JOBS view does not say which table an extract job read. */
  | { readonly type: "unnamed-export" }
  /** `SET a = "b"`, in a dialect where that could be a column or a value. */
  | { readonly type: "quoted-word" }
  /** A connection read some columns, and then inserted their namesakes into this table. */
  | { readonly type: "suspected-script"; readonly table: string }
  /** Events that could not be read. The count tells apart two imports of one file's name. */
  | { readonly type: "broken-events"; readonly count: number }
  /** A job's run has an `extractionError` facet. */
  | { readonly type: "extraction-failed" }
  /** A job maps some columns of this dataset, and not others. */
  | { readonly type: "unmapped-job-columns"; readonly dataset: string }
  /** A gap of the graph that the events were exported from. */
  | { readonly type: "exported-gap"; readonly id: string };
