// dbt's `adapter`, with no warehouse behind it.

import { type Callable, isGiven, native, own, Thing, textOf, Unknown, type Value } from "./jinja/values.ts";
import { quotedName, Relation } from "./relation.ts";
import { fromWarehouse, type Scene } from "./scene.ts";

export function adapterOf(scene: Scene, dispatch: (name: string, owner: string | undefined) => Value): Thing {
  const { dialect, target } = scene.project;
  const methods: Record<string, Value> = {
    dispatch: native("macro_name macro_namespace", (name, owner) =>
      dispatch(textOf(name), typeof owner === "string" ? owner : undefined),
    ),
    type: () => target.type ?? new Unknown("target.type"),
    quote: native("identifier", (name) => quotedName(scene.sql(name), dialect)),
    quote_as_configured: native("identifier", (name) => scene.sql(name)),
    get_relation: (args, named) => ifItExists(relationFrom(scene)(args, named), scene),
    get_columns_in_relation: native("relation", (relation) => columnsIn(relation, scene)),
  };
  return new Thing("adapter", (name) => own(methods, name) ?? (() => fromWarehouse(`adapter.${name}`)));
}

export function relationFrom(scene: Scene): Callable {
  return native("database schema identifier", (...parts) => {
    const [database, schema, identifier] = parts.map((part) => (isGiven(part) ? scene.sql(part) : undefined));
    return new Relation({ database, schema, identifier }, {}, scene.project.dialect);
  });
}

/** Both answers are tried. The node's own table is missing first, as on a full refresh. */
export function ifItExists(relation: Value | undefined, { run, subject }: Scene): Value {
  const text = textOf(relation);
  const exists = text === subject.relation?.text ? run.choose("is_incremental") : !run.choose("a table is missing");
  return exists ? (relation ?? null) : null;
}

export function columnsIn(relation: Value | undefined, scene: Scene): Value {
  const columns = isGiven(relation) ? scene.columnsOf(relation) : [];
  if (!columns) return fromWarehouse("get_columns_in_relation");
  return columns.map((name) => {
    const known = { name, column: name, quoted: quotedName(name, scene.project.dialect) };
    return new Thing("column", (key) => own(known, key) ?? new Unknown(`column.${key}`));
  });
}
