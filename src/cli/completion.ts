// `completion`: commands and options from yargs, and names from the graph.

import type { Argv } from "yargs";
import { InputError } from "../model/errors.ts";
import type { GlobalOptions } from "./options.ts";

const TAKES_NAMES = /^(?:upstream|downstream|impact|gaps|coverage|export|view|trace|probe|card)$/;

export function addCompletion(cli: Argv<GlobalOptions>): void {
  cli.completion(
    "completion",
    "Print a script that completes commands and names, as in: lineage completion >> ~/.bashrc",
    ((
      typed: string,
      { _: words, db }: GlobalOptions & { _: string[] },
      usual: () => void,
      done: (names: string[]) => void,
    ) => {
      const follows = process.argv.at(-2) ?? "";
      const isName = words.length > 2 && TAKES_NAMES.test(words[1] ?? "") && !`${typed} ${follows}`.includes("--");
      if (isName && !typed.startsWith("-")) void namesAfter(typed, db).then(done);
      else usual();
    }) as never,
  );
}

async function namesAfter(typed: string, db: string | undefined): Promise<string[]> {
  const { openGraph } = await import("../lineage-graph.ts");
  try {
    const graph = openGraph({ db });
    // The shell's script expands each word, so a name that it could take for code is not offered.
    const names = graph.completions(typed).filter((name) => /^[\w./-]+$/.test(name));
    graph.close();
    return names;
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}
