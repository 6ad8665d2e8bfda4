// The lines of SQL that a page shows, taken from the scanned files when it is written.

import { resolve } from "node:path";
import { groupBy } from "../../model/collections.ts";
import type { Step } from "../../model/step.ts";
import { NOT_SQL, shownLines } from "../../project/shown-lines.ts";
import { unpackEdges } from "../../store/edge-rows.ts";
import { shortened } from "../text.ts";
import type { Excerpt, PackedGraph, PackedLink } from "./contents.ts";

const OPENING_LINES = 40;
const LINES_AROUND_AN_EDGE = 3;
const MAX_LINES_OF_A_STEP = 400;
const MAX_LINE_LENGTH = 240;
const MAX_CHARACTERS = 16_000_000;

export interface FileVersion {
  readonly path: string;
  readonly sha256: string;
}

export function excerptsOf(graph: PackedGraph, root: string, files: readonly FileVersion[]): [string, Excerpt][] {
  const logs = new Set(graph.evidence.logs.map(({ sha256 }) => sha256));
  const scanned = new Map(files.filter(({ path }) => !NOT_SQL.test(path)).map(({ path, sha256 }) => [path, sha256]));
  const linksOf = groupBy(graph.links, ([, , step]) => graph.steps[step]);
  // A statement that reads nothing explains no edge, and may be a list of people's data.
  const steps = graph.steps.filter((step) => step.origin === "file" && scanned.has(step.file) && step.reads.length > 0);
  let room = MAX_CHARACTERS;
  const excerptOf = (file: string, own: readonly Step[]): Excerpt => {
    if (room <= 0) return "full";
    const lines = shownLines(resolve(root, file), scanned.get(file) as string, logs);
    if (typeof lines === "string") return lines;
    const excerpt: Record<string, string> = {};
    for (const number of own.flatMap((step) => linesWorthShowing(step, linksOf.get(step) ?? []))) {
      excerpt[number] = shortened(lines[number - 1] ?? "", MAX_LINE_LENGTH);
      room -= excerpt[number].length;
    }
    return excerpt;
  };
  return [...groupBy(steps, ({ file }) => file)].map(([file, own]) => [file, excerptOf(file, own)]);
}

/** The statement's opening, and the lines around each edge. An edge through a scratch table is on an earlier line. */
function linesWorthShowing({ line: first, lastLine = first }: Step, links: readonly PackedLink[]): number[] {
  const numbers = new Set<number>();
  const add = (from: number, to: number): void => {
    for (let number = from; number <= to; number++) numbers.add(number);
  };
  add(first, Math.min(lastLine, first + OPENING_LINES - 1));
  for (const { line = first } of links.flatMap(([, , , edges]) => unpackEdges(edges, "", ""))) {
    if (line < first || line > lastLine) add(line, line);
    else add(Math.max(first, line - LINES_AROUND_AN_EDGE), Math.min(lastLine, line + LINES_AROUND_AN_EDGE));
  }
  return [...numbers].slice(0, MAX_LINES_OF_A_STEP);
}
