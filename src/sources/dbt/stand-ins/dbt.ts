// dbt's own macros.

import { attributeOf } from "../../../template/operators.ts";
import { isGiven, textOf, Unknown } from "../../../template/values.ts";
import { columnsIn, ifItExists } from "../compile/adapter.ts";
import type { NodeRendering } from "../compile/node-rendering.ts";
import { computed, macro, type StandIns, spine, sql, sqlList } from "./define.ts";

const TYPES = {
  string: "varchar",
  timestamp: "timestamp",
  float: "float",
  numeric: "numeric",
  bigint: "bigint",
  int: "int",
  boolean: "boolean",
};

export const DBT: StandIns = {
  ...computed("dbt", {
    dateadd: "datepart! interval from_date_or_timestamp",
    datediff: "first_date second_date datepart!",
    date_trunc: "datepart! date",
    last_day: "date datepart!",
    date: "year month day",
    split_part: "string_text delimiter_text part_number",
    replace: "field old_chars new_chars",
    position: "substring_text string_text",
    right: "string_text length_expression",
    length: "expression",
    cast_bool_to_text: "field",
    "cast safe_cast": "field type!",
    array_append: "array new_element",
    array_concat: "array_1 array_2",
    equals: "expr1 expr2",
  }),
  ...Object.fromEntries(Object.entries(TYPES).map(([name, type]) => [`type_${name}`, sql("", type)])),
  current_timestamp: sql("", "current_timestamp"),
  current_timestamp_backcompat: sql("", "current_timestamp"),
  current_timestamp_in_utc_backcompat: sql("", "current_timestamp"),
  snapshot_get_time: sql("", "current_timestamp"),
  hash: sql("field", "md5($field)"),
  any_value: sql("expression", "any_value($expression)"),
  bool_or: sql("expression", "bool_or($expression)"),
  string_literal: sql("value", "'$value'"),
  except: sql("", "except"),
  intersect: sql("", "intersect"),
  escape_single_quotes: macro("expression", (rendering, text) => rendering.sql(text).replaceAll("'", "''")),
  concat: macro("fields", (rendering, fields) => `concat(${sqlList(rendering, fields).join(", ")})`),
  array_construct: macro(
    "inputs",
    (rendering, inputs) => `dbt_array_construct(${sqlList(rendering, inputs).join(", ")})`,
  ),
  listagg: macro(
    "measure delimiter_text order_by_clause",
    (rendering, measure, _, order) =>
      `listagg(${rendering.sql(measure)})${isGiven(order) ? ` within group (${rendering.sql(order)})` : ""}`,
  ),
  date_spine: macro("datepart start_date end_date", (rendering, part, start, end) =>
    spine(rendering, [`date_${rendering.sql(part)}`], [start, end]),
  ),
  generate_series: macro("upper_bound", (rendering) => spine(rendering, ["generated_number"], [])),
  set_sql_header: macro("config", () => ""),
  load_relation: macro("relation", (rendering, relation) => ifItExists(relation, rendering)),
  load_cached_relation: macro("relation", (rendering, relation) => ifItExists(relation, rendering)),
  get_columns_in_relation: macro("relation", (rendering, relation) => columnsIn(relation, rendering)),

  generate_database_name: macro("custom_database_name", (rendering, custom) =>
    isGiven(custom) ? custom : target(rendering, "database"),
  ),
  generate_schema_name: macro(
    "custom_schema_name",
    (rendering, custom) => target(rendering, "schema") + (isGiven(custom) ? `_${textOf(custom).trim()}` : ""),
  ),
  generate_schema_name_for_env: macro("custom_schema_name", (rendering, custom) => {
    const { name } = rendering.project.target;
    const isCustom =
      isGiven(custom) && (name === undefined ? rendering.run.choose("target.name is prod") : name === "prod");
    return isCustom ? custom : target(rendering, "schema");
  }),
  generate_alias_name: macro("custom_alias_name node", (_, custom, node = null) => {
    const version = attributeOf(node, "version");
    const suffix = isGiven(version) ? `_v${textOf(version).replaceAll(".", "_")}` : "";
    return isGiven(custom) ? custom : textOf(attributeOf(node, "name")) + suffix;
  }),
};

function target({ project }: NodeRendering, part: "database" | "schema"): string {
  return project.target[part] ?? new Unknown(`target.${part}`).text;
}
