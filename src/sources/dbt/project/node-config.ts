// A node's configuration, from dbt_project.yml, its properties and its own `config()`.

import { isDeepStrictEqual } from "node:util";
import { wordSet } from "../../../model/collections.ts";
import type { SchemaPolicy } from "../../../model/step.ts";
import { hasTags } from "../../../template/pieces.ts";
import { toData, Unknown, type Value } from "../../../template/values.ts";
import { attempts } from "../compile/compile.ts";
import type { JinjaContext } from "../compile/context.ts";
import type { Project, Subject } from "../compile/node-rendering.ts";
import { type Fields, fieldsOf, listOf, type NodeType, textIn } from "../node.ts";

/** Settings whose value is a map. Any other map without a `+` is a folder's. */
const MAP_SETTINGS = wordSet(`meta quoting column_types persist_docs grants docs contract partition_by labels vars
  pre-hook post-hook pre_hook post_hook snapshot_meta_column_names`);
const HOOK = /^(pre|post)[-_]hook$/;

/** The settings on the way down a section of dbt_project.yml, such as `models`, to a node. */
export function layersIn(section: unknown, fqn: readonly string[]): Fields[] {
  const levels = [fieldsOf(section)];
  for (const part of fqn) levels.push(fieldsOf(levels.at(-1)?.[part]));
  return levels.map((level) => {
    const own = Object.entries(level).filter(
      ([key, value]) => key.startsWith("+") || MAP_SETTINGS.has(key) || value !== fieldsOf(value),
    );
    return Object.fromEntries(own.map(([key, value]) => [key.replace(/^\+\s*/, ""), value]));
  });
}

/** A later layer wins, except that tags and hooks add up and maps are merged. */
export function mergedConfig(layers: readonly Fields[]): Fields {
  const config: Record<string, unknown> = Object.create(null);
  for (const [written, value] of layers.flatMap((layer) => Object.entries(layer))) {
    const key = written.replace(HOOK, "$1-hook");
    if (key === "tags" || HOOK.test(key)) config[key] = [...listOf(config[key]), ...listOf(value)];
    else config[key] = key === "meta" || key === "quoting" ? { ...fieldsOf(config[key]), ...fieldsOf(value) } : value;
  }
  return config;
}

export function isEnabled({ enabled }: Fields): boolean {
  return !/^(?:false|no|off|0)$/i.test(String(enabled).trim());
}

/** The value that every rendering gives, or else a placeholder. */
export function agreed(values: readonly unknown[]): unknown {
  const [first] = values;
  if (first !== undefined && values.every((value) => isDeepStrictEqual(value, first))) return first;
  const lists = values.filter((value) => typeof value === "object" && value !== null);
  return lists.length > 0
    ? lists[0]
    : new Unknown(`one of ${values.map((value) => String(value).trim().replace(/\W+/g, "_"))}`).text;
}

export function evaluated(project: Project, subject: Subject, work: (context: JinjaContext) => Value): unknown {
  const { variants } = attempts(project, subject, (context) => toData(work(context)));
  return agreed(variants.map(({ result }) => (typeof result === "string" ? result.trim() : result)));
}

/** Renders the Jinja in settings. Hooks are left for when the node is compiled. */
export function rendered<Data>(data: Data, project: Project, owner: string): Data {
  const subject = { package: owner, fields: {}, config: {} };
  // An alias can make a YAML document contain itself.
  const render = (value: unknown, depth: number): unknown => {
    if (typeof value === "string")
      return hasTags(value) ? evaluated(project, subject, (context) => context.evaluate(value)) : value;
    if (depth === 0 || typeof value !== "object" || value === null)
      return depth === 0 && typeof value === "object" ? null : value;
    if (Array.isArray(value)) return value.map((item) => render(item, depth - 1));
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, HOOK.test(key) ? item : render(item, depth - 1)]),
    );
  };
  return render(data, 4) as Data;
}

const REBUILT = wordSet("view table ephemeral materialized_view dynamic_table");
const POLICIES = ["fail", "append_new_columns", "sync_all_columns"] as const;

/** Undefined where each run builds the node's table afresh. */
export function schemaPolicyOf(type: NodeType, config: Fields): SchemaPolicy | undefined {
  if (type === "snapshot") return config.check_cols === "all" ? "snapshot of all" : "snapshot";
  const materialized = textIn(config.materialized) ?? "view";
  if (type !== "model" || config.full_refresh === true || REBUILT.has(materialized)) return undefined;
  if (materialized !== "incremental") return "custom";
  return POLICIES.find((policy) => policy === config.on_schema_change) ?? "ignore";
}
