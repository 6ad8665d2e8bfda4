import type { ScriptOrder } from "../../model/timeline.ts";
import type { NameDefaults } from "../../resolve/resolved.ts";
import type { Dialect } from "../../sql/dialects.ts";

/** SQL as any source hands it to the script reader. */
export interface Script {
  readonly text: string;
  /** From a line of `text` to a line of its file. It is left out where `text` is the file's own. */
  readonly lineOf?: ((line: number) => number) | undefined;
  readonly dialect: Dialect;
  /** The database and schema that bare names belong to. Without a scope, names stay as written, even after a USE. */
  readonly scope?: NameDefaults | undefined;
  /** Its place among other scripts, where the source knows that. Includes and numbered files need none. */
  readonly order?: ScriptOrder | undefined;
}
