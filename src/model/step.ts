import type { Runs } from "./runs.ts";

/** One statement, or one hand-written stage, of the stored graph. */
export interface Step {
  readonly id: string;
  /** `insert`, `create view` and so on from SQL; any word, such as `spreadsheet`, from lineage.yaml. */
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
}

export function holdsLine({ line: first, lastLine = first }: Step, line: number): boolean {
  return first <= line && line <= lastLine;
}
