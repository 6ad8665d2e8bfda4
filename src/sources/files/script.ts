import type { ResolvedScript, ResolveOptions } from "../../resolve/lineage.ts";
import { resolveScript } from "../../resolve/statements.ts";
import { parseScript } from "../../sql/grammar/script.ts";
import { readTables } from "../../sql/second-reader.ts";
import { Source } from "../../sql/source.ts";

export function readScript(text: string, options: ResolveOptions): ResolvedScript {
  return resolveScript(parseScript(new Source(text), options.dialect), { ...options, secondReader: readTables });
}
