// A table whose schema is given apart from its name: `in_schema("sales", "orders")`, or `name: orders` beside `namespace: sales`.

import { USE } from "../../model/unread-text.ts";
import type { PlacedName } from "./conventions.ts";

/** Of a function that does not make a path. */
const FIRST_ARGUMENT = /(?<![pP]ath|[jJ]oin|here|resolve)\(["'](\w+)["'], ?["']$/;
const TELLS_BY_ITSELF = USE.table | USE.distinctive | USE.mayBeColumn;

/** Joins each plain word of `values` to the schemas before and after it. */
export function withSchemas(text: string, values: readonly PlacedName[]): PlacedName[] {
  const ordered = [...values].sort((a, b) => a.start - b.start);
  const schemas = ordered.filter(({ use }) => use & USE.schema);
  let next = 0;
  return ordered.flatMap((value) => {
    const { name, start, use } = value;
    const near = [schemas[next - 1], schemas[value === schemas[next] ? ++next : next]].map((schema) => schema?.name);
    if (use & TELLS_BY_ITSELF || name.includes(".")) return [];
    const argument = FIRST_ARGUMENT.exec(text.slice(Math.max(0, start - 70), start))?.[1];
    return [...near, argument].flatMap((schema) =>
      schema ? { name: `${schema}.${name}`, start, use: USE.writes | USE.whole | USE.mayBeColumn } : [],
    );
  });
}
