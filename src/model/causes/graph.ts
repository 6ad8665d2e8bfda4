// Gaps that reading all the inputs together shows. Their ids are digests of the fields' values, in the order given here.

export type GraphCause =
  /** Statements fill a table, and leave some of its columns out. */
  | { readonly type: "unwritten-columns"; readonly dataset: string }
  | { readonly type: "unreadable-file" }
  /** Inputs that define each other's tables were read as often as allowed, and still disagree. */
  | { readonly type: "unsettled" }
  /** `\i other.sql`, where that file is not in the scan. */
  | { readonly type: "missing-script"; readonly path: string }
  /** Rows go between a table and a file, and no step leads on from the file. */
  | { readonly type: "open-transfer"; readonly outside: string; readonly table: string }
  | { readonly type: DatasetFault; readonly dataset: string }
  /** A recorded run reads a file that has no receipt in `file`. */
  | { readonly type: "no-receipt"; readonly dataset: string; readonly file: string }
  /** These folders each create tables of the same names. */
  | { readonly type: "shared-names"; readonly folders: readonly string[] }
  /** `orders`, where one of these folders creates `a.orders`, another `b.orders`, and one is nearer. */
  | { readonly type: "nearest-table"; readonly folders: readonly string[] }
  | { readonly type: "damaged-record"; readonly file: string }
  /** A name in a file or a log has bytes that are not UTF-8. */
  | { readonly type: "wrong-encoding"; readonly file: string }
  | DeclarationCause;

type DatasetFault =
  /** No step writes it. */
  | "unfilled"
  /** Only `INSERT … VALUES` does. */
  | "typed-in-rows"
  /** An INSERT with no column list writes it, and its columns are unknown. */
  | "filled-by-position"
  | "written-view"
  /** `orders`, where both `a.orders` and `b.orders` exist. */
  | "partial-name"
  /** `events_*` */
  | "wildcard-name"
  /** A dbt model and another table may be the same. */
  | "contested-name"
  /** A page of part of the graph does not have all its neighbours. */
  | "left-off-page";

/** What lineage.yaml, a sheet of steps, a dbt properties file or a recorded run gets wrong or leaves out. */
type DeclarationCause =
  | { readonly type: "no-such-dataset"; readonly name: string }
  | { readonly type: "no-such-column"; readonly dataset: string; readonly column: string }
  /** Under `closes` or `accept`. */
  | { readonly type: "no-such-gap"; readonly file: string; readonly gap: string }
  /** An entry under `sources` that matches nothing. */
  | { readonly type: "idle-source"; readonly file: string; readonly pattern: string }
  | { readonly type: "ambiguous-declaration"; readonly file: string; readonly name: string }
  /** A sheet's row that is not a whole step. */
  | { readonly type: "stray-row"; readonly file: string }
  | { readonly type: "unmapped-step-columns"; readonly step: string; readonly dataset: string }
  | { readonly type: "unmapped-run-columns"; readonly file: string; readonly run: string; readonly dataset: string };
