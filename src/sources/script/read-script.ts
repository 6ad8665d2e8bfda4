// The one reader of SQL: from a script, whichever source it came from, to its resolved statements.

import type { ResolvedScript, ResolveOptions } from "../../resolve/resolved.ts";
import { type Interlude, resolveScript } from "../../resolve/statements.ts";
import { parseScript } from "../../sql/grammar/script.ts";
import { SqlText } from "../../sql/sql-text.ts";
import type { Statement } from "../../sql/statements.ts";
import type { Script } from "./script.ts";
import { readInEachShape } from "./shapes.ts";

export type ReadOptions = Omit<ResolveOptions, "dialect" | "defaults">;

export function readScript(script: Script, options: ReadOptions): ResolvedScript {
  return readScripts([script], { ...options, dialect: script.dialect, defaults: script.scope });
}

/** Pieces that run one after another in one session, as a connection's statements or a notebook's cells do. */
export function readScripts(
  parts: readonly (Pick<Script, "text" | "lineOf"> | Interlude)[],
  options: ResolveOptions,
): ResolvedScript {
  function* items(): Iterable<Statement | Interlude> {
    for (const part of parts) {
      if ("text" in part) yield* parseScript(new SqlText(part.text, part.lineOf), options.dialect);
      else yield part;
    }
  }
  return readInEachShape(options.catalog, (catalog) => resolveScript(items(), { ...options, catalog }));
}
