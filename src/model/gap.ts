import type { GapCause } from "./causes/index.ts";
import { InputError } from "./errors.ts";
import { closest } from "./spelling.ts";

/** Worst first. */
export const SEVERITIES = ["error", "warning", "info"] as const;
export type Severity = (typeof SEVERITIES)[number];
export type Direction = "upstream" | "downstream";

interface GapTraits {
  readonly severity: Severity;
  /** `column` gaps can only mislead a column walk: the tables around them are right. */
  readonly grain: "dataset" | "column";
  readonly meaning: string;
}

/** Worst first. */
export const GAP_KINDS = {
  unparsed: { severity: "error", grain: "dataset", meaning: "SQL that could not be read" },
  "partly-parsed": { severity: "error", grain: "dataset", meaning: "SQL whose tables were found, but not its columns" },
  truncated: { severity: "error", grain: "dataset", meaning: "SQL that a log cut short or withheld" },
  "missing-column": { severity: "error", grain: "column", meaning: "a column that its table does not have" },
  "stale-declaration": { severity: "error", grain: "dataset", meaning: "a declaration of something that is not there" },
  "damaged-record": { severity: "error", grain: "dataset", meaning: "a receipt or recorded run that cannot be read" },
  "unmapped-export": { severity: "warning", grain: "dataset", meaning: "data leaves, and no step says where it goes" },
  "unmapped-import": { severity: "warning", grain: "dataset", meaning: "data arrives, and no step says from where" },
  "dynamic-sql": {
    severity: "warning",
    grain: "dataset",
    meaning: "SQL that is built as it runs, or is not in the scan",
  },
  template: { severity: "warning", grain: "dataset", meaning: "a placeholder whose value is unknown" },
  "unread-mention": { severity: "warning", grain: "dataset", meaning: "a file that was not read names a dataset" },
  unfollowed: { severity: "warning", grain: "dataset", meaning: "rows move in a way that is not followed" },
  "opaque-call": {
    severity: "warning",
    grain: "dataset",
    meaning: "a call to a routine that was not found, or not read in full",
  },
  "reader-mismatch": { severity: "warning", grain: "dataset", meaning: "the two parsers disagree about tables" },
  "declared-mismatch": {
    severity: "warning",
    grain: "column",
    meaning: "dbt's dependencies and the SQL disagree",
  },
  "unknown-origin": { severity: "warning", grain: "dataset", meaning: "read, but nothing known fills it" },
  "unmapped-column": { severity: "warning", grain: "column", meaning: "a step does not say where a column comes from" },
  "ambiguous-name": { severity: "warning", grain: "dataset", meaning: "a partial name that fits several tables" },
  "ambiguous-column": { severity: "info", grain: "column", meaning: "a column that could be in several tables" },
  "unexpanded-star": { severity: "info", grain: "column", meaning: "SELECT * from a table with unknown columns" },
} as const satisfies Record<string, GapTraits>;

export type GapKind = keyof typeof GAP_KINDS;

/** A place where a gap can hide part of a walk. */
export interface Touch<Name> {
  readonly dataset: Name;
  /** Set where only walks through this column are affected. */
  readonly column?: string | undefined;
  /** Columns, in lower case, whose walks are not affected. */
  readonly except?: readonly string[] | undefined;
  /** Set where only walks in this direction are affected. */
  readonly hides?: Direction | undefined;
}

export interface GapText {
  readonly kind: GapKind;
  readonly message: string;
  /** How to close it. */
  readonly fix: string;
  readonly line?: number | undefined;
  /** The SQL around the fault, with a line of carets under it. */
  readonly excerpt?: string | undefined;
}

/** A broken link of the stored graph. */
export interface GraphGap extends GapText {
  readonly id: string;
  readonly cause: GapCause;
  readonly severity: Severity;
  readonly datasets: readonly string[];
  readonly touches: readonly Touch<string>[];
  /** Why lineage.yaml accepts it. It then fails no check, and still shows in answers. */
  readonly accepted?: string | undefined;
  /** It could involve any table, so it is a caveat under every answer. */
  readonly projectWide: boolean;
  /** It concerns a table that nothing uses, so it is left out of lists, and shows only in a walk from that table. */
  readonly onlyInWalks?: true | undefined;
  readonly file?: string | undefined;
}

/** The kinds that mean SQL was not read in full. */
export function isUnread(kind: GapKind): boolean {
  return (
    kind === "unparsed" ||
    kind === "truncated" ||
    kind === "partly-parsed" ||
    kind === "dynamic-sql" ||
    kind === "template"
  );
}

export function rankOf(kind: GapKind): number {
  return Object.keys(GAP_KINDS).indexOf(kind);
}

/** `others` are words that would also have done. */
export function gapKind(name: string, others: readonly string[] = []): GapKind {
  if (Object.hasOwn(GAP_KINDS, name)) return name as GapKind;
  const words = [...others, ...Object.keys(GAP_KINDS)];
  const [nearest] = closest(name, words, 1);
  throw new InputError(
    `There is no kind of gap called ${name}. ${nearest ? `Did you mean ${nearest}?` : `Use one of: ${words.join(", ")}.`}`,
  );
}
