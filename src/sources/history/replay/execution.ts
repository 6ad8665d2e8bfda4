import type { Outcome, Sink } from "../entry.ts";
import type { LoggedStatement } from "../shapes/statements.ts";

/** The statements of one shape: of an entry's text without its values. */
export type Shape = readonly LoggedStatement[];

/** Who ran a statement, and with which defaults. There are few, so each is stored once. */
export interface Actor {
  readonly dialect: string;
  readonly user?: string | undefined;
  readonly client?: string | undefined;
  readonly database?: string | undefined;
  readonly schema?: string | undefined;
  readonly sink?: Sink | undefined;
}

/** One entry of a log, as it is stored. */
export interface Execution {
  readonly session: number;
  /** Zero where the log has no times. */
  readonly time: number;
  readonly lastTime: number;
  readonly count: number;
  readonly outcome: Outcome;
  /** Null for a statement that failed. */
  readonly shape: Shape | null;
  readonly actor: Actor;
  /** The import that it came from, its line there, and the warehouse's id for it. */
  readonly file: string;
  readonly line: number;
  readonly id: string | null;
}
