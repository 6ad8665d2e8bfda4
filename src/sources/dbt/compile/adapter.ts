// dbt's `adapter`, with no warehouse behind it.

import { type Callable, isGiven, native, own, Thing, textOf, Unknown, type Value } from "../../../template/values.ts";
import { fromWarehouse, type NodeRendering } from "./node-rendering.ts";
import { JinjaRelation, quotedName } from "./relation.ts";

export function adapterOf(
  rendering: NodeRendering,
  dispatch: (name: string, owner: string | undefined) => Value,
): Thing {
  const { dialect, target } = rendering.project;
  const methods: Record<string, Value> = {
    dispatch: native("macro_name macro_namespace", (name, owner) =>
      dispatch(textOf(name), typeof owner === "string" ? owner : undefined),
    ),
    type: () => target.type ?? new Unknown("target.type"),
    quote: native("identifier", (name) => quotedName(rendering.sql(name), dialect)),
    quote_as_configured: native("identifier", (name) => rendering.sql(name)),
    get_relation: (args, named) => ifItExists(relationFrom(rendering)(args, named), rendering),
    get_columns_in_relation: native("relation", (relation) => columnsIn(relation, rendering)),
  };
  return new Thing("adapter", (name) => own(methods, name) ?? (() => fromWarehouse(`adapter.${name}`)));
}

export function relationFrom(rendering: NodeRendering): Callable {
  return native("database schema identifier", (...parts) => {
    const [database, schema, identifier] = parts.map((part) => (isGiven(part) ? rendering.sql(part) : undefined));
    return new JinjaRelation({ database, schema, identifier }, {}, rendering.project.dialect);
  });
}

/** A table may or may not exist, so both are tried. The node's own is missing first, as on a full refresh. */
export function ifItExists(relation: Value | undefined, { run, subject }: NodeRendering): Value {
  if (!(relation instanceof JinjaRelation)) return relation ?? null;
  const isOwn = relation.text === subject.relation?.text;
  const exists = (): boolean => (isOwn ? run.choose("is_incremental") : !run.choose("a table is missing"));
  // Other templates share the relation, so it is not changed.
  return Object.assign(Object.create(relation) as JinjaRelation, { exists });
}

export function columnsIn(relation: Value | undefined, rendering: NodeRendering): Value {
  const columns = isGiven(relation) ? rendering.columnsOf(relation) : [];
  if (!columns) return fromWarehouse("get_columns_in_relation");
  return columns.map((name) => {
    const known = { name, column: name, quoted: quotedName(name, rendering.project.dialect) };
    return new Thing("column", (key) => own(known, key) ?? new Unknown(`column.${key}`));
  });
}
