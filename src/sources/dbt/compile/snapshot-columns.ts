// The columns that dbt adds to a snapshot's query.

import { type Fields, fieldsOf, type Sql, textIn, textsIn } from "../node.ts";

export function asSnapshot({ text, lines }: Sql, config: Fields): Sql {
  const isTimed = config.strategy === "timestamp";
  const updatedAt = textIn(config.updated_at) ?? "current_timestamp";
  const checked = isTimed || config.check_cols === "all" ? [] : textsIn(config.check_cols);
  // A change in a checked column is what starts a new version.
  const changedAt =
    checked.length > 0
      ? `case when dbt_changed(${checked.join(", ")}) then ${updatedAt} end`
      : `dbt_snapshot_time(${updatedAt})`;
  const added = {
    dbt_scd_id: `md5(concat(${[...textsIn(config.unique_key), updatedAt].join(", ")}))`,
    dbt_updated_at: changedAt,
    dbt_valid_from: changedAt,
    dbt_valid_to: changedAt,
    ...(config.hard_deletes === "new_record" ? { dbt_is_deleted: "'False'" } : {}),
  };
  const renamed = fieldsOf(config.snapshot_meta_column_names);
  const columns = Object.entries(added).map(([name, value]) => `${value} as ${textIn(renamed[name]) ?? name}`);
  return { text: `select *, ${columns.join(", ").replaceAll("\n", " ")} from (${text}\n) snapshot_query`, lines };
}
