// Which settings apply to a file: its header comment, then the command line, then the nearest lineage.yaml.

import { posix } from "node:path";
import { minimatch } from "minimatch";
import { getOrAdd } from "../model/collections.ts";
import { InputError } from "../model/errors.ts";
import type { ResolveOptions } from "../resolve/resolved.ts";
import type { Config } from "./declarations/config.ts";

/** What the command line said about a scanned path. */
export interface PathOptions {
  readonly dialect?: string | undefined;
  readonly schema?: readonly string[] | undefined;
  readonly targets?: readonly string[] | undefined;
  readonly crossCheck?: boolean | undefined;
}

export interface FileSettings extends Pick<ResolveOptions, "defaults" | "vars" | "target" | "crossCheck"> {
  /** Undefined where it has to be inferred. */
  readonly dialect?: string | undefined;
  readonly encoding?: string | undefined;
}

const HEADER = /^[ \t]*(?:--|#|\/\*)[ \t]*lineage:(.*)$/im;
const HEADER_LENGTH = 2000;

/** The configs that apply to a file, nearest first, each with the file's path from its folder. */
function applying(path: string, configs: readonly Config[]): (readonly [Config, string])[] {
  return configs
    .map((config) => [config, posix.dirname(config.path)] as const)
    .filter(([, folder]) => folder === "." || path.startsWith(`${folder}/`))
    .sort(([, a], [, b]) => Number(a === ".") - Number(b === ".") || b.length - a.length)
    .map(([config, folder]) => [config, folder === "." ? path : path.slice(folder.length + 1)]);
}

/** A pattern that names a folder covers what is in it, and one with no slash matches at any depth. */
function matches(path: string, pattern: string): boolean {
  const bare = pattern.replace(/^\.?\/|\/$/g, "");
  return minimatch(path, bare, { dot: true, matchBase: true }) || minimatch(path, `${bare}/**`, { dot: true });
}

export function isExcluded(path: string, configs: readonly Config[]): boolean {
  const excluding = configs.filter(({ exclude }) => exclude.length > 0);
  return applying(path, excluding).some(([config, local]) => config.exclude.some((pattern) => matches(local, pattern)));
}

/** Otherwise all the files in a folder have the same settings. */
export function goesByFile({ targets = [] }: PathOptions, configs: readonly Config[]): boolean {
  return (
    targets.length > 0 || configs.some((config) => config.targets.length + Object.keys(config.dialects).length > 0)
  );
}

export function settingsFor(path: string, options: PathOptions, configs: readonly Config[]): FileSettings {
  const nearest = applying(path, configs);
  const byPattern = nearest.flatMap(([config, local]) =>
    Object.entries(config.dialects).filter(([pattern]) => matches(local, pattern)),
  )[0]?.[1];
  const patterns = [...(options.targets ?? []), ...nearest.flatMap(([config]) => config.targets)];
  const captures = patterns.map((pattern) => targetPattern(pattern).exec(path)?.groups).find((found) => found);
  const vars = Object.assign({}, ...nearest.toReversed().map(([config]) => config.vars), captures);
  return {
    dialect: byPattern ?? options.dialect ?? nearest.find(([config]) => config.dialect)?.[0].dialect,
    defaults: nearest.find(([config]) => config.defaults)?.[0].defaults ?? {},
    encoding: nearest.find(([config]) => config.encoding)?.[0].encoding,
    vars,
    target: captures && Object.values(captures).join("."),
    crossCheck: options.crossCheck,
  };
}

const targetPatterns = new Map<string, RegExp>();

/** `sql/{dataset}/{table}/query.sql` matches the end of a path. Its names, joined by dots, are the target. */
export function targetPattern(pattern: string): RegExp {
  return getOrAdd(targetPatterns, pattern, () => {
    const names = pattern.match(/\{[A-Za-z_]\w*\}/g) ?? [];
    if (names.length === 0 || new Set(names).size < names.length) {
      throw new InputError(
        `The target pattern "${pattern}" needs a different {name} for each part of the table's name, as in sql/{schema}/{table}.sql.`,
      );
    }
    const source = pattern.replace(/^\.\//, "").replace(/\{([A-Za-z_]\w*)\}|\*\*\/|\*|\W/g, (token, name?: string) => {
      if (name) return `(?<${name}>[^/]+)`;
      return token === "**/" ? "(?:.*/)?" : token === "*" ? "[^/]*" : `\\${token}`;
    });
    return new RegExp(`(?:^|/)${source}$`);
  });
}

/** `-- lineage: target=marts.revenue dialect=postgres` near the top of a file. */
export function headerSettings(text: string): Pick<FileSettings, "target" | "dialect"> {
  const [, line] = HEADER.exec(text.slice(0, HEADER_LENGTH)) ?? [];
  if (line === undefined) return {};
  return Object.fromEntries(
    [...line.matchAll(/\b(target|dialect)\s*[=:]\s*([^\s,;*]+)/gi)].map(([, key = "", value]) => [
      key.toLowerCase(),
      value,
    ]),
  );
}
