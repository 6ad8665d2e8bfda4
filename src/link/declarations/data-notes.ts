// What lineage.yaml says about the data itself: where it is, and its rules.

import { posix } from "node:path";
import type { DataLocation, Expectation, Rule } from "../../model/data.ts";
import { hasDottedName } from "../../model/dataset.ts";
import type { Config } from "../../project/declarations/config.ts";
import { namesDataFile } from "../../text/file-kinds.ts";
import type { Node } from "../names/nodes.ts";
import type { Declarations } from "./declarations.ts";
import { matchesPattern } from "./patterns.ts";

export interface DataEntry {
  readonly config: Config;
  readonly name: string;
  readonly isGlob: boolean;
  readonly data: DataLocation | undefined;
}

/** The entries of `datasets` that speak of data. Globs come first, so that what is said of one dataset wins. */
export function dataEntries(configs: readonly Config[]): DataEntry[] {
  return configs
    .flatMap((config) =>
      Object.entries(config.datasets)
        .filter(([, { data, expect, key }]) => data || expect || key.length > 0)
        .map(([name, { data }]) => ({ config, name, isGlob: name.includes("*"), data: fromRoot(data, config) })),
    )
    .sort((a, b) => Number(b.isGlob) - Number(a.isGlob));
}

function fromRoot(data: DataLocation | undefined, { path }: Config): DataLocation | undefined {
  if (data?.file === undefined) return data;
  const file = data.file.replaceAll("\\", "/");
  return { ...data, file: /^(?:[a-z]:)?\//i.test(file) ? file : posix.join(posix.dirname(path), file) };
}

/** An entry that speaks of data declares its dataset, as one with a `kind` does. */
export function nodesOf({ config, name, isGlob }: DataEntry, declarations: Declarations): Node[] {
  if (isGlob) return declarations.nodes.all.filter((node) => matchesPattern(node, name));
  const found = declarations.find(name, "note");
  if (found.length > 0 && found.every(({ kind }) => kind === "file")) return found;
  const place = { file: config.path, line: config.lineOf("datasets", name) };
  return [declarations.findOrAdd(name, "write", namesDataFile(name) ? "file" : "table", place)];
}

/** The database that a table is in, by a glob or by the top-level `data`. The nearest to the root is the default. */
export function sharedLocation(node: Node, configs: readonly Config[], entries: readonly DataEntry[]): DataLocation {
  const isTable = hasDottedName(node) && /^(?:table|view)$/.test(node.kind);
  const depth = ({ path }: Config): number => path.split("/").length;
  const [top] = configs.filter(({ data }) => data).sort((a, b) => depth(a) - depth(b));
  const globs = entries.filter(({ isGlob, name }) => isGlob && matchesPattern(node, name)).map(({ data }) => data);
  const shared = [top && fromRoot(top.data, top), ...globs].reduce<DataLocation>(overlaid, {});
  return isTable ? shared : { decimal: shared.decimal };
}

/** A file or a server replaces the earlier one whole. A table or a decimal mark adds to it. */
export function overlaid(earlier: DataLocation, later: DataLocation = {}): DataLocation {
  const { file, env } = later.file === undefined && later.env === undefined ? earlier : later;
  return { file, env, table: later.table ?? earlier.table, decimal: later.decimal ?? earlier.decimal };
}

export function applyDataNotes(configs: readonly Config[], declarations: Declarations): void {
  const entries = dataEntries(configs);
  for (const entry of entries) {
    const rules = rulesOf(entry);
    for (const node of nodesOf(entry, declarations)) {
      if (!entry.isGlob && entry.data) node.data = overlaid(node.data ?? {}, entry.data);
      // The first `unique` is the dataset's key, so its own rules go before a glob's.
      if (rules.length > 0) node.rules = [...rules, ...(node.rules ?? [])];
    }
  }
  if (entries.length === 0 && !configs.some(({ data }) => data)) return;
  for (const node of declarations.nodes.all) {
    const data = overlaid(sharedLocation(node, configs, entries), node.data);
    if (Object.values(data).some(Boolean)) node.data = data;
  }
}

function rulesOf({ config, name }: DataEntry): Rule[] {
  const { key, expect } = config.datasets[name] as Config["datasets"][string];
  const rules: Rule[] = [];
  const add = (expectation: Expectation, columns: readonly string[], ...keys: PropertyKey[]): void =>
    void rules.push({ ...expectation, columns, file: config.path, line: config.lineOf("datasets", name, ...keys) });
  if (key.length > 0) add({ kind: "unique" }, key, "key");
  if (!expect) return rules;
  const { fresh, rows } = expect;
  if (fresh)
    add(
      { kind: "fresh", hours: fresh.within, zone: fresh.zone, dateOrder: fresh.date_order },
      [fresh.column],
      "expect",
      "fresh",
    );
  if (rows) add({ kind: "rows", bounds: rows }, [], "expect", "rows");
  for (const [at, column] of expect.not_null.entries()) add({ kind: "not_null" }, [column], "expect", "not_null", at);
  for (const [at, columns] of expect.unique.entries())
    if (columns.length > 0 && String(columns) !== String(key)) add({ kind: "unique" }, columns, "expect", "unique", at);
  for (const [column, bounds] of Object.entries(expect.range))
    add({ kind: "range", bounds }, [column], "expect", "range", column);
  for (const [column, target] of Object.entries(expect.references))
    add({ kind: "references", target }, [column], "expect", "references", column);
  for (const [column, { tolerance, ...figures }] of Object.entries(expect.baseline)) {
    const [of, baseline] = Object.entries(figures)[0] as [keyof typeof figures, number | string];
    add({ kind: "baseline", of, baseline, tolerance }, [column], "expect", "baseline", column);
  }
  return rules;
}
