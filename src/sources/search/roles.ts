// What a key, a flag or a function says of the values that it is given: `table: orders`, `print("…")`.

import { remembering } from "../../model/collections.ts";

/** `prose` is for people. A `label` names a task or picks a script to run. A `secret` is not even kept as a digest.
 * A `key` is that of a mapping or a subscript, and may be anything. */
export type ValueRole = "table" | "schema" | "prose" | "label" | "secret" | "column" | "key";

type RolePatterns = readonly (readonly [ValueRole, RegExp])[];

/** Each is held against a name in snake case. The first that fits counts. */
const OF_ANY: RolePatterns = [
  [
    "table",
    /(?:^|_)(?:(?:db|data)?table|tbl|relation)s?(?:_?(?:name|id|ref|list)s?)?$|^tables_|(?:^|_)table_\w*list$|^view_names?$/,
  ],
  ["schema", /(?:^|_)(?:schema|namespace|dataset|database|db)(?:_?(?:name|id))?$/],
  ["column", /(?:^|_)(?:col|column|field)s?(?:_?names?)?$/],
];
const OF_KEYS: RolePatterns = [
  ["secret", /(?:^|_)(?:pwd|passwd|secret|token|(?:api|access|private|secret)_key)$|pass(?:word|phrase)$/],
  ...OF_ANY,
  [
    "prose",
    /(?:^|_)(?:description|comment|docs?|doc_md|help|help_text|title|summary|label|message|notes?|reason)$|^(?:friendly|display)_name$/,
  ],
  ["label", /^(?:(?:task|dag|group|job)_(?:id|name)|select|exclude|tags?)$/],
];
const OF_FUNCTIONS: RolePatterns = [
  ...OF_ANY,
  ["table", /^(?:ref|knex|from|into|to_sql|to_gbq|insert_into|write_to|select_from|copy_from|copy_to|table_exists)$/],
  ["prose", /^(?:print(?:f|ln)?|puts|echo|cat|message|log|info|debug|warn(?:ing)?)$|(?:error|exception)$/],
];

export const roleOfKey = remembering((name) => roleIn(OF_KEYS, name.replaceAll(".", "_")));
export const roleOfFunction = remembering((name) => roleIn(OF_FUNCTIONS, name));

/** `before` is the text that leads up to it, where `pg_dump -t orders` and `dbt run -s orders` have their program. */
export function roleOfFlag(name: string, before: string): ValueRole | undefined {
  if (name === "nln" || (name === "t" && /\bpg_(?:dump|restore)\b.*$/.test(before))) return "table";
  return /^(?:s|m|models?)$/.test(name) && /\bdbt\b.*$/.test(before) ? "label" : roleOfKey(name);
}

function roleIn(rows: RolePatterns, name: string): ValueRole | undefined {
  const last = name.slice(name.lastIndexOf(".") + 1).slice(-60);
  const snake = last
    .replace(/(?<=[a-z])(?=[A-Z])/g, "_")
    .replace(/^_+|_+$/g, "")
    .toLowerCase();
  return rows.find(([, pattern]) => pattern.test(snake))?.[0];
}
