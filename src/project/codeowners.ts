// Who CODEOWNERS says a file belongs to.

import { statSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { getOrAdd, groupBy, unique } from "../model/collections.ts";
import { readText } from "../text/read-file.ts";
import { Bounds } from "./bounds.ts";
import { repositoryOf } from "./git.ts";
import { fromRoot } from "./paths.ts";

/** In the order that GitHub looks, then GitLab's own. */
const PLACES = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"];
/** GitLab's `[Section] @default-owner`. */
const SECTION = /^\^?\[([^\]]+)\](?:\[\d+\])?(?=\s|$)(.*)/;

interface OwnerRule {
  readonly section: string;
  readonly owners: readonly string[];
  /** What each name in a path from the top must be. `**` stands for any number of names. */
  readonly parts: readonly string[];
}

/** Takes paths from the project root. The file is looked for there and in each folder up to the repository's top. */
export function codeOwners(root: string): (path: string) => readonly string[] {
  const bounds = new Bounds(root);
  const fileIn = (folder: string): string | undefined =>
    PLACES.map((place) => join(folder, place)).find(
      (path) => bounds.holds(path) && statSync(path, { throwIfNoEntry: false })?.isFile(),
    );
  let top = root;
  while (!fileIn(top) && top !== (repositoryOf(root) ?? root)) top = dirname(top);
  const file = fileIn(top);
  const sections = [...groupBy(file ? rulesIn(readText(file, file).text) : [], ({ section }) => section).values()];
  const known = new Map<string, string[]>();
  return (path) =>
    getOrAdd(known, path, () => {
      const inside = fromRoot(top, resolve(root, path));
      const names = inside.split("/");
      if (names[0] === ".." || isAbsolute(inside)) return [];
      return unique(
        sections.flatMap((rules) => rules.findLast(({ parts }) => fits(parts, names, "**", nameFits))?.owners ?? []),
      );
    });
}

function rulesIn(text: string): OwnerRule[] {
  const words = (line: string): string[] => line.replace(/(?:^|\s)#.*/, "").match(/(?:\\.|\S)+/g) ?? [];
  let [section, defaults]: [string, string[]] = ["", []];
  return text.split(/\r\n?|\n/).flatMap((line): OwnerRule[] => {
    const [, heading, rest = ""] = SECTION.exec(line.trim()) ?? [];
    if (heading !== undefined) [section, defaults] = [heading.toLowerCase(), words(rest)];
    const [pattern, ...owners] = heading === undefined ? words(line) : [];
    if (pattern === undefined) return [];
    return [{ section, owners: owners.length > 0 ? owners : defaults, parts: partsOf(pattern) }];
  });
}

/** As in .gitignore, except that `!` and `[a-z]` mean nothing, and that `docs/*` stops at the folder's own files. */
function partsOf(pattern: string): string[] {
  const parts = pattern.split("/").filter((part) => part !== "");
  if (parts.length === 0) return [];
  const isAnchored = pattern.startsWith("/") || parts.length > 1;
  const isFolder = pattern.endsWith("/") || parts.at(-1) === "**";
  const below = isFolder ? ["*", "**"] : parts.at(-1) === "*" ? [] : ["**"];
  return [...(isAnchored ? [] : ["**"]), ...parts, ...below];
}

function nameFits(part: string, name: string): boolean {
  const characterFits = (wanted: string, found: string): boolean =>
    wanted === "?" || wanted.replace(/^\\/, "") === found;
  return fits(part.match(/\\?./gsu) ?? [], [...name], "*", characterFits);
}

/**
 * True where `items` match `pattern` one by one, with `wildcard` for any number of them.
 * A regular expression could take for ever on a pattern with many stars.
 */
function fits(
  pattern: readonly string[],
  items: readonly string[],
  wildcard: string,
  itemFits: (wanted: string, found: string) => boolean,
): boolean {
  // Each number of items that the pattern so far can have used up, from the least.
  let ends = [0];
  for (const wanted of pattern) {
    const [least] = ends;
    if (least === undefined) return false;
    ends =
      wanted === wildcard
        ? Array.from({ length: items.length - least + 1 }, (_, more) => least + more)
        : ends.filter((end) => end < items.length && itemFits(wanted, items[end] as string)).map((end) => end + 1);
  }
  return ends.includes(items.length);
}
