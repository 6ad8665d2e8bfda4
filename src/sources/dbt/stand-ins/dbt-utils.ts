// The dbt_utils package.

import { FUNCTIONS } from "../../../template/python.ts";
import { type Argument, type Callable, isTrue, itemsOf, textOf, Unknown } from "../../../template/values.ts";
import { fromWarehouse, type NodeRendering } from "../compile/node-rendering.ts";
import { quotedName } from "../compile/relation.ts";
import { computed, literal, macro, type StandIn, type StandIns, sql, sqlList } from "./define.ts";
import { columnsExcept, deduplicate, star, unionRelations, unpivot } from "./stars.ts";

const QUERYING = `get_column_values get_single_value get_query_results_as_dict get_relations_by_pattern
  get_relations_by_prefix get_tables_by_pattern get_tables_by_prefix`;

/** Before 1.0 the fields could also be given one by one. */
function overFields(write: (fields: string[]) => string): StandIn {
  return (rendering) => (args, named) =>
    write([...args, ...named.values()].flatMap((fields) => sqlList(rendering, fields)));
}

const surrogateKey = overFields((fields) => `md5(concat(${fields.join(", ")}))`);
const zeroIfNull = (field: string): string => `coalesce(${field}, 0)`;

export const DBT_UTILS: StandIns = {
  ...Object.fromEntries(
    QUERYING.split(/\s+/).map((name) => [name, macro("", () => fromWarehouse(`dbt_utils.${name}`))]),
  ),
  ...computed("dbt_utils", {
    "get_url_host get_url_path": "field",
    get_url_parameter: "field url_parameter!",
    haversine_distance: "lat1 lon1 lat2 lon2 unit!",
    degrees_to_radians: "degrees",
    width_bucket: "expr min_value max_value num_buckets",
  }),
  generate_surrogate_key: surrogateKey,
  surrogate_key: surrogateKey,
  safe_add: overFields((fields) => fields.map(zeroIfNull).join(" + ")),
  safe_subtract: overFields((fields) => fields.map(zeroIfNull).join(" - ")),
  safe_divide: sql("numerator denominator", "($numerator) / nullif(($denominator), 0)"),
  current_timestamp_in_utc: sql("", "current_timestamp"),
  get_table_types_sql: sql("", "table_type"),
  group_by: macro("n", (rendering, count) => {
    rendering.run.need(count, "groups by");
    const positions = count instanceof Unknown ? [0] : itemsOf((FUNCTIONS.range as Callable)([count ?? 0], new Map()));
    return `group by ${positions.map((at) => Number(at) + 1).join(", ")}`;
  }),
  slugify: macro("string", (rendering, text) => (text instanceof Unknown ? text : slug(rendering.sql(text)))),
  pivot: macro("column values alias agg cmp prefix suffix then_value else_value quote_identifiers distinct", pivot),
  star: macro("from relation_alias except prefix suffix quote_identifiers unquote_aliases rename", star),
  union_relations: macro("relations column_override include exclude source_column_name where", unionRelations),
  unpivot: macro("relation cast_to exclude remove field_name value_name", unpivot),
  deduplicate: (rendering) => (args, named) => {
    const [
      relation = named.get("relation"),
      keys = named.get("partition_by") ?? named.get("group_by"),
      order = named.get("order_by"),
    ] = args;
    return deduplicate(rendering, relation, keys, order);
  },
  get_filtered_columns_in_relation: macro(
    "from except",
    (rendering, from, except) =>
      columnsExcept(rendering, from, except) ?? fromWarehouse("dbt_utils.get_filtered_columns_in_relation"),
  ),
  ...Object.fromEntries(
    "log_info pretty_time pretty_log_format _is_relation _is_ephemeral".split(" ").map((name) => [name, sql("", "")]),
  ),
};

function slug(text: string): string {
  return text
    .toLowerCase()
    .replace(/[ -]+/g, "_")
    .replace(/[^a-z\d_]+/g, "")
    .replace(/^\d/, "_$&");
}

function pivot(rendering: NodeRendering, ...args: Argument[]): string {
  const [
    column,
    values,
    alias = true,
    aggregate = "sum",
    comparison = "=",
    prefix,
    suffix,
    then = 1,
    otherwise = 0,
    quotes = true,
    distinct,
  ] = args;
  const [of, test, onMatch, onMiss] = [aggregate, column, then, otherwise].map((part) => rendering.sql(part));
  const columns = itemsOf(values).map((value) => {
    rendering.run.need(value, "pivots on");
    const name = textOf(prefix) + textOf(value) + textOf(suffix);
    const shown =
      value instanceof Unknown ? name : isTrue(quotes) ? quotedName(name, rendering.project.dialect) : slug(name);
    const choice = `case when ${test} ${textOf(comparison)} ${literal(textOf(value))} then ${onMatch} else ${onMiss} end`;
    return `${of}(${isTrue(distinct) ? "distinct " : ""}${choice})${isTrue(alias) ? ` as ${shown}` : ""}`;
  });
  return columns.join(", ");
}
