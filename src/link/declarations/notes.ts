// What `datasets` and `sources` in lineage.yaml say about the nodes: kinds, owners, descriptions and tags.

import { unique } from "../../model/collections.ts";
import { type ColumnNotes, hasDottedName, spelling } from "../../model/dataset.ts";
import { parentOf } from "../../model/names.ts";
import { closest } from "../../model/spelling.ts";
import type { Config } from "../../project/declarations/config.ts";
import { columnsOf, type Node, type Place } from "../names/nodes.ts";
import { type Declarations, didYouMean } from "./declarations.ts";
import { matchesPattern } from "./patterns.ts";

export function applyNotes(configs: readonly Config[], declarations: Declarations): void {
  const entries = configs.flatMap((config) => Object.keys(config.datasets).map((name) => ({ config, name })));
  // Globs first, so that what is said of one dataset wins.
  entries.sort((a, b) => Number(isGlob(b.name)) - Number(isGlob(a.name)));
  for (const { config, name } of entries) applyEntry(config, name, declarations);
  for (const node of declarations.nodes.all) if (declarations.isSource(node)) node.source = true;
  for (const config of configs) noteIdleSources(config, declarations);
}

/** It is no error, since a table that only a log names is absent wherever that is not imported, as in CI. */
function noteIdleSources({ path: file, sources, lineOf }: Config, declarations: Declarations): void {
  for (const [at, pattern] of sources.entries()) {
    if (declarations.nodes.all.some((node) => matchesPattern(node, pattern))) continue;
    declarations.gaps.add({
      kind: "stale-declaration",
      cause: { type: "idle-source", file, pattern },
      severity: "info",
      message: `Nothing that was scanned or declared matches the source ${pattern}`,
      fix: `${didYouMean(nearestTo(pattern, declarations))}Correct it, or remove it.`,
      file,
      line: lineOf("sources", at),
      touches: [],
    });
  }
}

/** For `rwa.*` that is `raw.*`. */
function nearestTo(pattern: string, declarations: Declarations): string | undefined {
  if (!pattern.endsWith(".*")) return declarations.nearest(pattern.replaceAll("*", ""))?.name;
  const schemas = declarations.nodes.all.filter(hasDottedName).map(({ name }) => parentOf(name));
  const [schema] = closest(parentOf(pattern), schemas, 1);
  return schema ? `${schema}.*` : undefined;
}

function isGlob(name: string): boolean {
  return name.includes("*");
}

function applyEntry(config: Config, name: string, declarations: Declarations): void {
  const { kind, owner, columns, ...notes } = config.datasets[name] as Config["datasets"][string];
  const placeOf = (...keys: string[]): Place => ({ file: config.path, line: config.lineOf("datasets", name, ...keys) });
  const found = subjects(name, placeOf(), declarations);
  for (const node of found)
    Object.assign(node, { kind: kind ?? node.kind, owner: owner ?? node.owner }, merged(node, notes));
  for (const [column, columnNotes] of Object.entries(columns)) {
    const place = placeOf("columns", column);
    // A glob speaks of the column wherever there is one. It does not say that each dataset has it.
    const having = isGlob(name) ? found.filter((node) => spelling(columnsOf(node), column) !== undefined) : found;
    if (having.length === 0 && found.length > 0) {
      declarations.gaps.add({
        kind: "stale-declaration",
        cause: { type: "no-such-column", dataset: name, column },
        message: `Nothing that matches ${name} is known to have a column ${column}`,
        fix: `${didYouMean(closest(column, found.flatMap(columnsOf), 1)[0])}Correct the declaration, or remove it.`,
        ...place,
        touches: [],
      });
    }
    for (const node of having) {
      const spelled = declarations.columnOf(node, column, place);
      node.columnNotes = { ...node.columnNotes, [spelled]: merged(node.columnNotes?.[spelled] ?? {}, columnNotes) };
    }
  }
}

function subjects(name: string, place: Place, declarations: Declarations): Node[] {
  const found = isGlob(name)
    ? declarations.nodes.all.filter((node) => matchesPattern(node, name))
    : declarations.find(name, "note");
  if (found.length === 0) declarations.noteUnknownDataset(name, nearestTo(name, declarations), place);
  // One file is two nodes where it is both exported and imported.
  const isAmbiguous = !isGlob(name) && found.length > 1 && found.some(({ kind }) => kind !== "file");
  if (!isAmbiguous) return found;
  const names = found.map((node) => node.name).sort();
  declarations.gaps.add({
    kind: "ambiguous-name",
    cause: { type: "ambiguous-declaration", file: place.file, name },
    message: `${name} could be ${names.join(" or ")}, so what is said of it was not applied`,
    fix: `Write the name in full, or write "*.${name}" for all of them.`,
    ...place,
    concerns: found,
    touches: [],
  });
  return [];
}

/** Tags add up, so that a second entry cannot take `pii` away. */
function merged(earlier: ColumnNotes, later: ColumnNotes): ColumnNotes {
  const tags = unique([...(earlier.tags ?? []), ...(later.tags ?? [])]);
  return { description: later.description ?? earlier.description, tags: tags.length > 0 ? tags : undefined };
}
