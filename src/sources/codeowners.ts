// Who CODEOWNERS says a file belongs to.

import { existsSync } from "node:fs";
import { dirname, join, posix, resolve } from "node:path";
import ignore from "ignore";
import { getOrAdd, groupBy, unique } from "../model/collections.ts";
import { fromRoot } from "./project.ts";
import { readText } from "./read-file.ts";

/** In the order that GitHub looks, then GitLab's own. */
const PLACES = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"];
/** GitLab's `[Section] @default-owner`. */
const SECTION = /^\^?\[([^\]]+)\](?:\[\d+\])?(?=\s|$)(.*)/;

interface Rule {
  readonly section: string;
  readonly owners: readonly string[];
  matches(path: string): boolean;
}

/** Takes paths from the project root. The file is looked for there and in each folder up to the repository's top. */
export function codeOwners(root: string): (path: string) => readonly string[] {
  let top = root;
  const fileIn = (folder: string): string | undefined => PLACES.map((place) => join(folder, place)).find(existsSync);
  while (!fileIn(top) && !existsSync(join(top, ".git")) && top !== dirname(top)) top = dirname(top);
  const file = fileIn(top);
  const sections = [...groupBy(file ? rulesIn(readText(file, file).text) : [], ({ section }) => section).values()];
  const known = new Map<string, string[]>();
  return (path) =>
    getOrAdd(known, path, () => {
      const inside = fromRoot(top, resolve(root, path));
      return ignore.isPathValid(inside)
        ? unique(sections.flatMap((rules) => rules.findLast((rule) => rule.matches(inside))?.owners ?? []))
        : [];
    });
}

function rulesIn(text: string): Rule[] {
  const words = (line: string): string[] => line.replace(/(?:^|\s)#.*/, "").match(/(?:\\.|\S)+/g) ?? [];
  let [section, defaults]: [string, string[]] = ["", []];
  return text.split(/\r\n?|\n/).flatMap((line): Rule[] => {
    const [, heading, rest = ""] = SECTION.exec(line.trim()) ?? [];
    if (heading !== undefined) [section, defaults] = [heading.toLowerCase(), words(rest)];
    const [pattern, ...owners] = heading === undefined ? words(line) : [];
    if (pattern === undefined) return [];
    const rule = ignore({ ignorecase: false }).add(pattern);
    // Unlike in .gitignore, `docs/*` stops at the folder's own files.
    const matches = (path: string): boolean =>
      rule.ignores(path) && !(pattern.endsWith("/*") && rule.ignores(`${posix.dirname(path)}/`));
    return [{ section, owners: owners.length > 0 ? owners : defaults, matches }];
  });
}
