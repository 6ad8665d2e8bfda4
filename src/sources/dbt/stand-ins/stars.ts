// The macros of dbt_utils that ask for a table's columns. Where those are not known, a star keeps their lineage.

import { spelling } from "../../../model/dataset.ts";
import { isGiven, isTrue, itemsOf, textOf, type Value } from "../jinja/values.ts";
import { quotedName } from "../relation.ts";
import { fromWarehouse, type Scene } from "../scene.ts";
import { type Argument, literal, sqlList } from "./define.ts";

/** Private-use characters around the name of the table whose star follows. */
const STAR_OF = /\uE003([^\uE003]*)\uE003/g;
const ALIAS =
  /^\s+(?:as\s+)?(?!(?:where|join|left|right|inner|full|cross|natural|on|using|group|order|having|qualify|union|limit)\b)(\w+)/i;

export function columnsExcept(scene: Scene, relation: Argument, except: Argument): string[] | undefined {
  const unwanted = sqlList(scene, except);
  return scene.columnsOf(relation)?.filter((column) => spelling(unwanted, column) === undefined);
}

function starExcept(scene: Scene, except: readonly string[]): string {
  scene.approximate = true;
  const names = except.map((name) => (/^\w+$/.test(name) ? name : quotedName(name, scene.project.dialect)));
  return names.length > 0 ? `* exclude (${names.join(", ")})` : "*";
}

export function star(
  scene: Scene,
  ...[from, alias, except, prefix, suffix, quotes = true, unquotes, rename]: Argument[]
): Value {
  const qualifier = isTrue(alias) ? `${scene.sql(alias)}.` : "";
  const [before, after] = [scene.sql(prefix), scene.sql(suffix)];
  const renamed = new Map(
    [...(rename instanceof Map ? rename : [])].map(([old, to]) => [textOf(old).toLowerCase(), textOf(to)]),
  );
  const columns = columnsExcept(scene, from, except);
  if (!columns) {
    if (before + after !== "") return fromWarehouse("dbt_utils.star");
    const rest = starExcept(scene, [...sqlList(scene, except), ...renamed.keys()]);
    return [
      `${qualifier || `\uE003${textOf(from)}\uE003`}${rest}`,
      ...[...renamed].map(([old, to]) => `${qualifier}${old} as ${to}`),
    ].join(", ");
  }
  const quote = (name: string): string => quotedName(name, scene.project.dialect);
  return columns
    .map((column) => {
      const name = renamed.get(column.toLowerCase()) ?? before + column + after;
      return (
        qualifier +
        quote(column) +
        (name === column ? "" : ` as ${isTrue(quotes) && !isTrue(unquotes) ? quote(name) : name}`)
      );
    })
    .join(", ");
}

/** Ties each star that `star` wrote to its own table, so that it takes in nothing from a table joined to it. */
export function withQualifiedStars(sql: string): string {
  return sql.replace(STAR_OF, (mark, relation: string, at: number) => {
    const [clause = ""] = /\bfrom\b.*?(?=\bselect\b|$)/is.exec(sql.slice(at + mark.length).replace(STAR_OF, "")) ?? [];
    const [, after] = clause.split(new RegExp(`${relation.replace(/\W/g, "\\$&")}(?!\\w)`));
    return after === undefined ? "" : `${ALIAS.exec(after)?.[1] ?? relation}.`;
  });
}

export function unionRelations(
  scene: Scene,
  ...[relations, , include, exclude, sourceColumn = "_dbt_source_relation", where]: Argument[]
): string {
  const label = isGiven(sourceColumn) ? [scene.sql(sourceColumn)] : [];
  const [wanted, unwanted] = [sqlList(scene, include), sqlList(scene, exclude)];
  const arms = itemsOf(relations).map((relation) => {
    const known = columnsExcept(scene, relation, [...unwanted, ...label])?.filter(
      (column) => wanted.length === 0 || spelling(wanted, column),
    );
    const columns =
      known?.map((column) => quotedName(column, scene.project.dialect)) ??
      (wanted.length > 0 ? wanted : [starExcept(scene, unwanted)]);
    const list = [...label.map((name) => `${literal(textOf(relation))} as ${name}`), ...columns];
    return `(select ${list.join(", ")} from ${scene.sql(relation)}${isTrue(where) ? ` where ${scene.sql(where)}` : ""})`;
  });
  return arms.join(" union all by name ");
}

export function unpivot(
  scene: Scene,
  ...[relation, , exclude, remove, field = "field_name", value = "value"]: Argument[]
): Value {
  const kept = sqlList(scene, exclude);
  const columns = columnsExcept(scene, relation, [...kept, ...sqlList(scene, remove)]);
  const arms = columns?.map((column) => {
    const list = [
      ...kept,
      `${literal(column)} as ${scene.sql(field)}`,
      `${quotedName(column, scene.project.dialect)} as ${scene.sql(value)}`,
    ];
    return `select ${list.join(", ")} from ${scene.sql(relation)}`;
  });
  return arms?.join(" union all ") ?? fromWarehouse("dbt_utils.unpivot");
}

export function deduplicate(scene: Scene, relation: Argument, keys: Argument, order: Argument): string {
  const window = `partition by ${scene.sql(keys)}${isGiven(order) ? ` order by ${scene.sql(order)}` : ""}`;
  return `select * from ${scene.sql(relation)} qualify row_number() over (${window}) = 1`;
}
