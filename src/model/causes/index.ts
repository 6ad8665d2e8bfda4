import type { GraphCause } from "./graph.ts";
import type { LogCause } from "./log.ts";
import type { SearchCause } from "./search.ts";
import type { StatementCause } from "./statement.ts";
import type { TemplateCause } from "./template.ts";

/**
 * Why there is a gap, as data. Code decides by the cause, and never by the message. A gap's id is a digest of its
 * cause, so a cause holds no wording of ours, no line number, and no value from the user's SQL.
 */
export type GapCause = StatementCause | TemplateCause | LogCause | GraphCause | SearchCause | FormatOneCause;

/** A gap from a store of format 1, which kept no causes. It lasts until its input is read again. */
interface FormatOneCause {
  readonly type: "not-stored";
  readonly id: string;
}
