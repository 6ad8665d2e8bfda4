// The graph as a data dictionary: each dataset with its sources, its readers, its columns and its gaps.

import { getOrAdd, groupBy } from "../../model/collections.ts";
import { isValueKind, STAR } from "../../model/edge.ts";
import type { GraphStream } from "../../questions/walk/extract.ts";
import { code, gapLine, names } from "../answers/parts.ts";
import { asMarkdown, type Line, span } from "../document.ts";
import { counted, endpointName } from "../text.ts";

export function* graphMarkdown({ datasets, edges, gaps, truncated }: GraphStream): Generator<string> {
  const related = new Map<string, Set<string>>();
  const add = (key: string, name: string): void => void getOrAdd(related, key, () => new Set()).add(name);
  for (const { from, to, kind, certain } of edges) {
    if (to.column !== null && isValueKind(kind))
      add(`${to.dataset}\0${to.column}`, endpointName(from) + (certain ? "" : " (uncertain)"));
    if (from.dataset === to.dataset) continue;
    add(`<${to.dataset}`, from.dataset);
    add(`>${from.dataset}`, to.dataset);
  }
  const listed = (label: string, key: string): Line | false => {
    const found = related.get(key);
    return found !== undefined && [label, ...names([...found])];
  };
  const gapsAt = groupBy(
    gaps.flatMap((gap) =>
      (gap.projectWide || gap.datasets.length === 0 ? [""] : gap.datasets).map((name) => ({ name, gap })),
    ),
    ({ name }) => name,
  );
  const gapItems = (name: string) => (gapsAt.get(name) ?? []).map(({ gap }) => ({ line: ["Gap:", ...gapLine(gap)] }));
  const summary = `${counted(datasets.length, "dataset")}, ${counted(gaps.length, "gap")}.`;
  yield asMarkdown([
    { heading: ["Lineage"], lines: [[summary, truncated && "More lies beyond this depth."]], items: gapItems("") },
  ]);
  for (const { name, kind, owner, description, source, columns } of datasets) {
    const columnItems = [...columns, ...(related.has(`${name}\0${STAR}`) ? [STAR] : [])].map((column) => ({
      line: [code(column), ...(listed("from", `${name}\0${column}`) || [])],
    }));
    const notes = [kind, source && "source", owner && `owner: ${owner}`].filter(Boolean).join(", ");
    yield `\n${asMarkdown([
      {
        heading: [span("name", name), `(${notes})`],
        lines: [description !== undefined && [description], listed("Reads", `<${name}`), listed("Feeds", `>${name}`)],
        items: [...columnItems, ...gapItems(name)],
      },
    ])}`;
  }
}
