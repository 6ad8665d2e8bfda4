// Which of the folders that create tables of the same names are products with a database each.

import { compareText, groupBy, unique } from "../../model/collections.ts";
import type { Dataset } from "../../model/dataset.ts";
import { enclosing } from "../../model/folders.ts";
import type { GraphReader } from "../../model/graph-reader.ts";
import { lastWord } from "../../model/names.ts";
import type { ScopeGuess } from "../../report/starter.ts";

/** A daily and a backfill folder also create the same tables, but with the same columns and from the same sources. */
export function likelyScopes(graph: GraphReader): ScopeGuess[] {
  const sourcesOf = ({ name }: Dataset): string[] =>
    graph
      .edgesAt(name, "upstream")
      .filter(({ certain, from }) => certain && from.dataset !== name)
      .map(({ from }) => (graph.dataset(from.dataset)?.kind === "file" ? from.dataset : lastWord(from.dataset)));
  const differ = ([one, other]: readonly Dataset[]): boolean => {
    if (!one || !other) return false;
    const columns = [one, other].map((table) => table.columns.join().toLowerCase());
    if (one.columnsKnown && other.columnsKnown && columns[0] !== columns[1]) return true;
    const [own, theirs] = [new Set(sourcesOf(one)), sourcesOf(other)];
    return own.size > 0 && theirs.length > 0 && !theirs.some((source) => own.has(source));
  };
  const guesses = graph.gaps().flatMap(({ cause, datasets }): ScopeGuess[] => {
    if (cause.type !== "shared-names") return [];
    const { folders } = cause;
    const made = datasets
      .flatMap((name) => graph.dataset(name) ?? [])
      .filter(({ columnsKnown, scope }) => columnsKnown || scope);
    const isNested = folders.some((folder) => enclosing(folder).some((at) => at !== folder && folders.includes(at)));
    const isLikely = !isNested && [...groupBy(made, ({ name }) => lastWord(name)).values()].some(differ);
    return folders.map((folder) => ({ folder, isLikely }));
  });
  const likely = new Set(guesses.flatMap(({ folder, isLikely }) => (isLikely ? folder : [])));
  return unique(guesses.map(({ folder }) => folder))
    .sort(compareText)
    .map((folder) => ({ folder, isLikely: likely.has(folder) }));
}
