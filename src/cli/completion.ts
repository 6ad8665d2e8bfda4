// `completion`: commands and options from yargs, and names from the graph.

import type { Argv } from "yargs";
import { InputError } from "../model/errors.ts";
import type { GlobalOptions } from "./options.ts";
import { print } from "./output.ts";

const TAKES_NAMES = /^(?:upstream|downstream|impact|gaps|coverage|export|view|trace|probe|card)$/;

/** What the script that `completion` prints puts before the words typed so far. */
export const COMPLETING = "--get-yargs-completions";

export function addCompletionCommand(cli: Argv<GlobalOptions>): void {
  cli.completion(
    "completion",
    "Print a script that completes commands and names, as in: lineage completion >> ~/.bashrc",
  );
}

/** `words` start with the program's name. No command is run. */
export async function complete(cli: Argv<GlobalOptions>, words: readonly string[]): Promise<void> {
  const [before = "", typed = ""] = words.slice(-2);
  const isName =
    words.length > 2 && TAKES_NAMES.test(words[1] ?? "") && ![before, typed].some((word) => word.startsWith("-"));
  const db = words.find((_, at) => words[at - 1] === "--db");
  const found = isName ? await namesAfter(typed, db) : await cli.getCompletion([...words]);
  await print(found.map((word) => `${word}\n`).join(""));
}

async function namesAfter(typed: string, db: string | undefined): Promise<string[]> {
  const { openGraph } = await import("../commands/lineage-graph.ts");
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
