// Why one statement's lineage is not whole. The resolver finds these.

/** `tokens` is a digest of the SQL concerned, without its values. It tells two such gaps of one file apart. */
export type StatementCause =
  /** SQL that the grammar could not read, or that a log cut short. */
  | { readonly type: "unread-sql"; readonly tokens: string }
  /** `EXECUTE IMMEDIATE sql`, `OPENQUERY(server, sql)` or a routine in another language, inside `routine` if any. */
  | { readonly type: "dynamic-sql"; readonly tokens: string; readonly routine?: string | undefined }
  /** `{{ kit.mix(a) }}` in place of a clause or of columns. `name` is the macro or variable that it starts with. */
  | { readonly type: "placeholder"; readonly name: string; readonly tokens: string }
  /** `ENGINE = Buffer(db, orders)`: a table is named among options, or in a call to the engine's own procedure. */
  | { readonly type: "skipped-name"; readonly tokens: string }
  /** `FROM sales_${year}` or `FROM IDENTIFIER($name)` */
  | { readonly type: "unknown-table-name"; readonly table: string }
  /** A name with bytes that are not UTF-8. Linking makes one gap of all those in a file. */
  | { readonly type: "garbled-name"; readonly name: string }
  /** `CALL p()`, `FROM f()` or `SELECT ops.tax(a)`, where nothing defines it. It may read any table. */
  | { readonly type: "unknown-routine"; readonly routine: string }
  /** A call to a routine that is defined, and has a gap of its own. */
  | { readonly type: "partly-read-routine"; readonly routine: string }
  /** `SELECT @rate AS rate`, where nothing sets it. Parameters by position, such as `$1`, are all called `?`. */
  | { readonly type: "unknown-variable"; readonly name: string }
  /** `INSERT INTO t VALUES (@parameter)`, in a routine that nothing is seen to call. */
  | { readonly type: "uncalled-routine"; readonly routine: string }
  /** A loop whose variables were still gaining sources when the last pass ended. */
  | { readonly type: "unsettled-loop" }
  /** `FROM #t`, where nothing fills it. */
  | { readonly type: "unfilled-temporary"; readonly table: string }
  /** `FROM t`, with several schemas on the search path. */
  | { readonly type: "guessed-schema"; readonly table: string }
  /** `ALTER SCHEMA a RENAME TO b` */
  | { readonly type: "schema-move"; readonly from: string; readonly to: string }
  /** `SELECT * FROM t` */
  | { readonly type: "unknown-columns"; readonly table: string }
  /** None of `tables` has the column, or several may. */
  | {
      readonly type: "missing-column" | "ambiguous-column";
      readonly column: string;
      readonly tables: readonly string[];
    }
  /** `x.a`, where no table in FROM is called `x`. */
  | { readonly type: "unknown-qualifier"; readonly qualifier: string }
  /** An INSERT gives more or fewer values than it has columns to fill. */
  | { readonly type: "uneven-insert"; readonly table: string; readonly given: number; readonly wanted: number }
  /** The two sides of a UNION or its kin have these numbers of columns. */
  | { readonly type: "uneven-set"; readonly tables: readonly string[]; readonly widths: readonly number[] }
  /**
   * An engine would refuse the statement, unless we have misread it. So it is no gap of the graph, and counts only in
   * `diff`, where a change brings it about. `names` tell two such faults apart.
   */
  | {
      readonly type: "refused";
      readonly reason: Refusal;
      readonly names: readonly (string | number)[];
      /** With the reason `shifted`. Its `names` are then the tables whose order of columns it depends on. */
      readonly taken?: TakenByPosition;
    }
  /** Tables that only the second reader finds. */
  | { readonly type: "reader-mismatch"; readonly tables: readonly string[] };

/** What `$3`, `t (a, b)` or `FETCH … INTO a, b` finds. It is a fault only where the other version found other columns. */
export interface TakenByPosition {
  /** The same for one place in both versions, unless its statement was edited. */
  readonly site: string;
  /** In lower case and in order. */
  readonly columns: readonly string[];
}

export type Refusal =
  "widths" | "position" | "shifted" | "no-key" | "repeated-name" | "name-taken" | "ambiguous-name" | "no-such-name";
