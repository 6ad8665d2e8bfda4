import type { Action } from "./action.ts";
import { type RowFacts, restated, restatedMatches } from "./row-effect.ts";
import { planOver } from "./row-plan.ts";
import type { Runs } from "./runs.ts";

/** One statement, or one hand-written stage, of the stored graph. */
export interface Step {
  readonly id: string;
  readonly action: Action;
  /** What users see in place of `action`: `insert` and so on from SQL, or any word, such as `spreadsheet`, from lineage.yaml. */
  readonly kind: string;
  readonly reads: readonly string[];
  readonly writes: readonly string[];
  readonly file: string;
  readonly line: number;
  readonly lastLine?: number | undefined;
  /** A hand-written step's name, or the routine that a statement is in. */
  readonly name?: string | undefined;
  readonly owner?: string | undefined;
  /** A statement that is in a file and in a log has the origin `file`, and `runs` too. */
  readonly origin: "file" | "log" | "declared";
  /** Another tool's event told of it, so there is no SQL to compare with the repository's. */
  readonly reported?: true | undefined;
  readonly runs?: Runs | undefined;
  /** Absent where no SQL was read, and in a store of format 1 until its input is read again. */
  readonly facts?: StepFacts | undefined;
}

/** What later stages need to know of a statement, so that none of them reads its SQL again. */
export interface StepFacts extends RowFacts, TokenFacts {
  /** Its offsets in its file's text. SQL that a template or a string gave has none. */
  readonly span?: { readonly start: number; readonly end: number } | undefined;
  /** Set in the body of a trigger or a rule. The step's `name` is the trigger's. */
  readonly firedBy?: Firing | undefined;
  readonly insertions?: readonly Insertion[] | undefined;
  /** For a view, the tables under any of its stars, even one in a subquery whose columns go unused. */
  readonly starred?: readonly string[] | undefined;
  /** Set for a dbt node whose runs add to the table that earlier runs left. */
  readonly onSchemaChange?: SchemaPolicy | undefined;
}

export interface Firing {
  readonly kind: "trigger" | "rule";
  /** The table whose changes set it off. */
  readonly table: string;
}

/** The new rows of an INSERT, a MERGE or a load. Columns are in lower case. */
export interface Insertion {
  readonly dataset: string;
  /** Those that it lists, or else the table's own, in order. A `*` stands for unknown ones. */
  readonly columns: readonly string[];
  /** Set where the order of a table's columns decides which value goes where: it lists none, or it selects a star. */
  readonly byPosition?: Positions | undefined;
}

export interface Positions {
  /** The names of its values, in order. Null where they are unknown, as a file's are. */
  readonly given: readonly string[] | null;
  /** The engine lets it give fewer values than there are columns. */
  readonly mayBeShort: boolean;
}

/** An incremental model's `on_schema_change`, or how a snapshot acts. `custom` is a materialization of the project's own. */
export type SchemaPolicy =
  "ignore" | "fail" | "append_new_columns" | "sync_all_columns" | "snapshot" | "snapshot of all" | "custom";

/** Digests of a statement's tokens, and of those that set the variables and fill the scratch tables that it uses. */
export interface TokenFacts {
  readonly digest: string;
  /** Of all but its lists of columns. It stays the same where a column is only added. */
  readonly frame: string;
  /** What those lists hold, at any depth and in order. Plain copies such as `a AS b` are left out: edges show them. */
  readonly columns: readonly DefinedColumn[];
  /** The outline of each window, ORDER BY and DISTINCT ON, such as `PARTITION BY a ORDER BY b DESC`. Edges show only its columns. */
  readonly orderings?: readonly string[] | undefined;
}

/** `total int NOT NULL`, `a + b AS total`, `SET total = 0`, or an unnamed item of such a list. */
export interface DefinedColumn extends ColumnDemands {
  /** In lower case. */
  readonly name?: string | undefined;
  readonly digest: string;
}

/** What a definition or an ALTER says about leaving a column out of an INSERT. Undefined leaves it as it was. */
export interface ColumnDemands {
  readonly notNull?: boolean | undefined;
  /** It has a default, or the engine fills it. */
  readonly filled?: boolean | undefined;
}

/** The same facts, with each dataset under another name. */
export function renamedFacts(facts: StepFacts, nameOf: (dataset: string) => string): StepFacts {
  const rowEffects = facts.rowEffects.map((effect) => restated(effect, (dataset) => [nameOf(dataset)]));
  const insertions = facts.insertions?.map((insertion) => ({ ...insertion, dataset: nameOf(insertion.dataset) }));
  const matches = restatedMatches(facts, ({ dataset, column }) => [{ dataset: nameOf(dataset), column }]);
  const firedBy = facts.firedBy && { ...facts.firedBy, table: nameOf(facts.firedBy.table) };
  return {
    ...facts,
    firedBy,
    starred: facts.starred?.map(nameOf),
    plan: planOver(facts.plan, nameOf),
    rowSources: facts.rowSources.map(nameOf),
    matches,
    rowEffects,
    insertions,
  };
}

/** A step as answers and exports show it. */
export function publicStep({
  action: _action,
  facts,
  ...shown
}: Step): Omit<Step, "action" | "facts"> & Pick<StepFacts, "firedBy"> {
  return facts?.firedBy ? { ...shown, firedBy: facts.firedBy } : shown;
}

export function holdsLine({ line: first, lastLine = first }: Step, line: number): boolean {
  return first <= line && line <= lastLine;
}
