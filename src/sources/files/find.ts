// Finding the files under a scanned path.

import { spawnSync } from "node:child_process";
import { accessSync, constants, existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { globSync, hasMagic, type Path } from "glob";
import ignore, { type Ignore } from "ignore";
import { getOrAdd } from "../../model/collections.ts";
import { DECLARATION_ENDING, DECLARATION_FILE } from "../manual/read.ts";
import { STORE_FOLDER } from "../project.ts";
import { readText } from "../read-file.ts";

export const SQL_FILE =
  /\.(?:sql|ddl|dml|psql|pgsql|tsql|hql|bqsql|plsql|pls|pks|pkb|prc|fnc|trg|vw)$|\.sql\.(?:j2|jinja2?)$/i;
/** Files that often hold SQL inside something else. They are counted, so that nobody takes them for read. */
const MAY_HOLD_SQL = /\.(?:py|ipynb|sqlx|lkml|scala|r|rmd|sas|dtsx|sql\.gz)$/i;
export const DBT_PROJECT_FILE = "dbt_project.yml";
const NEVER_ENTERED = new Set([".git", STORE_FOLDER]);

export interface Found {
  /** Absolute paths. */
  readonly sql: string[];
  readonly configs: string[];
  /** Each dbt_project.yml. */
  readonly dbt: string[];
  readonly ignored: string[];
  readonly otherCode: string[];
}

export function isPattern(path: string): boolean {
  return hasMagic(path, { magicalBraces: true }) && !existsSync(path);
}

/** A file that is named outright is read whatever its name, and whatever .gitignore says. */
export function findFiles(path: string, root: string): Found {
  const found: Found = { sql: [], configs: [], dbt: [], ignored: [], otherCode: [] };
  for (const named of isPattern(path) ? globSync(path, { absolute: true }) : existsSync(path) ? [path] : []) {
    if (statSync(named).isDirectory()) walk(named, root, found);
    else if (isDbtProject(named)) found.dbt.push(named);
    else if ((named === path ? DECLARATION_ENDING : DECLARATION_FILE).test(named)) found.configs.push(named);
    else if (named === path || SQL_FILE.test(named)) found.sql.push(named);
    else found.otherCode.push(named);
  }
  return found;
}

function walk(folder: string, root: string, found: Found): void {
  const realFolder = realpathSync(folder);
  const linked = new Set<string>();
  const unreadable = new Set<string>();
  const childrenIgnored = (entry: Path): boolean => {
    // glob passes over a folder that it may not list. As a file that cannot be read, it becomes a gap.
    if (entry.isDirectory() && !isReadable(entry.fullpath())) unreadable.add(entry.fullpath());
    if (entry.fullpath() === folder) return false;
    if (entry.name === "node_modules") found.ignored.push(entry.fullpath());
    if (entry.name === "node_modules" || NEVER_ENTERED.has(entry.name)) return true;
    const target = entry.isSymbolicLink() ? entry.realpathSync()?.fullpath() : undefined;
    // A link into the folder, or around it, leads only to files that are found anyway.
    if (target === undefined || linked.has(entry.fullpath())) return false;
    if ([realFolder, ...linked].some((seen) => isInside(target, seen) || isInside(seen, target))) return true;
    linked.add(target).add(entry.fullpath());
    return false;
  };
  const files = globSync("**", {
    cwd: folder,
    absolute: true,
    dot: true,
    nodir: true,
    follow: true,
    ignore: { childrenIgnored },
  });
  const wanted = files.filter(
    (file) => SQL_FILE.test(file) || MAY_HOLD_SQL.test(file) || DECLARATION_FILE.test(file) || isDbtProject(file),
  );
  const hidden = new Set(
    [...wanted, ...unreadable].filter((path) => path !== folder).filter(gitignoreTest(folder, root)),
  );
  if (hidden.size > 0) for (const file of trackedFiles(folder)) hidden.delete(file);
  for (const file of [...wanted, ...unreadable]) {
    if (MAY_HOLD_SQL.test(file)) {
      if (!hidden.has(file)) found.otherCode.push(file);
    } else if (hidden.has(file)) found.ignored.push(file);
    else if (DECLARATION_FILE.test(file)) found.configs.push(file);
    else (isDbtProject(file) ? found.dbt : found.sql).push(file);
  }
}

function isDbtProject(path: string): boolean {
  return basename(path) === DBT_PROJECT_FILE;
}

function isReadable(folder: string): boolean {
  try {
    accessSync(folder, constants.R_OK | constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export function isInside(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

function gitignoreTest(folder: string, root: string): (file: string) => boolean {
  const top = isInside(folder, root) ? root : folder;
  const rulesOf = new Map<string, Ignore | null>();
  const load = (directory: string): Ignore | null => {
    const path = join(directory, ".gitignore");
    const rules = existsSync(path) ? ignore().add(readText(path, path).text) : null;
    // Rules that hide the very folder that was asked for do not apply.
    return directory !== folder && isInside(folder, directory) && rules?.ignores(`${relative(directory, folder)}/`)
      ? null
      : rules;
  };
  return (file) => {
    for (let directory = dirname(file); ; directory = dirname(directory)) {
      const verdict = getOrAdd(rulesOf, directory, () => load(directory))?.test(relative(directory, file));
      if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
      if (directory === top || directory === dirname(directory)) return false;
    }
  };
}

function trackedFiles(folder: string): string[] {
  // A repository's own fsmonitor setting names a program, which a scan must not run.
  const { stdout } = spawnSync("git", ["-c", "core.fsmonitor=false", "ls-files", "-z"], {
    cwd: folder,
    encoding: "utf8",
    maxBuffer: 2 ** 29,
  });
  return (stdout ?? "").split("\0").map((file) => resolve(folder, file));
}
