// dbt's own macros.

import { columnsIn, ifItExists } from "../adapter.ts";
import { attributeOf } from "../jinja/run.ts";
import { isGiven, textOf, Unknown } from "../jinja/values.ts";
import type { Scene } from "../scene.ts";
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
  escape_single_quotes: macro("expression", (scene, text) => scene.sql(text).replaceAll("'", "''")),
  concat: macro("fields", (scene, fields) => `concat(${sqlList(scene, fields).join(", ")})`),
  array_construct: macro("inputs", (scene, inputs) => `dbt_array_construct(${sqlList(scene, inputs).join(", ")})`),
  listagg: macro(
    "measure delimiter_text order_by_clause",
    (scene, measure, _, order) =>
      `listagg(${scene.sql(measure)})${isGiven(order) ? ` within group (${scene.sql(order)})` : ""}`,
  ),
  date_spine: macro("datepart start_date end_date", (scene, part, start, end) =>
    spine(scene, [`date_${scene.sql(part)}`], [start, end]),
  ),
  generate_series: macro("upper_bound", (scene) => spine(scene, ["generated_number"], [])),
  set_sql_header: macro("config", () => ""),
  load_relation: macro("relation", (scene, relation) => ifItExists(relation, scene)),
  load_cached_relation: macro("relation", (scene, relation) => ifItExists(relation, scene)),
  get_columns_in_relation: macro("relation", (scene, relation) => columnsIn(relation, scene)),

  generate_database_name: macro("custom_database_name", (scene, custom) =>
    isGiven(custom) ? custom : target(scene, "database"),
  ),
  generate_schema_name: macro(
    "custom_schema_name",
    (scene, custom) => target(scene, "schema") + (isGiven(custom) ? `_${textOf(custom).trim()}` : ""),
  ),
  generate_schema_name_for_env: macro("custom_schema_name", (scene, custom) => {
    const { name } = scene.project.target;
    const isCustom =
      isGiven(custom) && (name === undefined ? scene.run.choose("target.name is prod") : name === "prod");
    return isCustom ? custom : target(scene, "schema");
  }),
  generate_alias_name: macro("custom_alias_name node", (_, custom, node = null) => {
    const version = attributeOf(node, "version");
    const suffix = isGiven(version) ? `_v${textOf(version).replaceAll(".", "_")}` : "";
    return isGiven(custom) ? custom : textOf(attributeOf(node, "name")) + suffix;
  }),
};

function target({ project }: Scene, part: "database" | "schema"): string {
  return project.target[part] ?? new Unknown(`target.${part}`).text;
}
