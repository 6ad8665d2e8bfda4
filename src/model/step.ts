import type { Action } from "./action.ts";
import { type RowFacts, restated } from "./row-effect.ts";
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
}

/** Digests of a statement's tokens, and of those that set the variables and fill the scratch tables that it uses. */
export interface TokenFacts {
  readonly digest: string;
  /** Of all but its lists of columns. It stays the same where a column is only added. */
  readonly frame: string;
  /** What those lists hold, at any depth and in order. Plain copies such as `a AS b` are left out: edges show them. */
  readonly columns: readonly DefinedColumn[];
}

/** `total int NOT NULL`, `a + b AS total`, `SET total = 0`, or an unnamed item of such a list. */
export interface DefinedColumn {
  /** In lower case. */
  readonly name?: string | undefined;
  readonly digest: string;
  /** It is NOT NULL, and nothing gives it a value by default. */
  readonly required?: true | undefined;
}

/** The same facts, with each dataset under another name. */
export function renamedFacts(facts: StepFacts, nameOf: (dataset: string) => string): StepFacts {
  const rowEffects = facts.rowEffects.map((effect) => restated(effect, (dataset) => [nameOf(dataset)]));
  return { ...facts, rowSources: facts.rowSources.map(nameOf), rowEffects };
}

/** A step as answers and exports show it. */
export function publicStep({ action: _action, facts: _facts, ...shown }: Step): Omit<Step, "action" | "facts"> {
  return shown;
}

export function holdsLine({ line: first, lastLine = first }: Step, line: number): boolean {
  return first <= line && line <= lastLine;
}
