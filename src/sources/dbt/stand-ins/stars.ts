// The macros of dbt_utils that ask for a table's columns. Where those are not known, a star keeps their lineage.

import { wordSet } from "../../../model/collections.ts";
import { spelling } from "../../../model/dataset.ts";
import type { Dialect } from "../../../sql/dialects.ts";
import { RESERVED } from "../../../sql/grammar/keywords.ts";
import { tokensOf } from "../../../sql/lexer.ts";
import { type Argument, isGiven, isTrue, itemsOf, textOf, type Value } from "../../../template/values.ts";
import { fromWarehouse, type NodeRendering } from "../compile/node-rendering.ts";
import { quotedName } from "../compile/relation.ts";
import { literal, sqlList } from "./define.ts";

/** Private-use characters around the name of the table whose star follows. */
const STAR_OF = /\uE003([^\uE003]*)\uE003/g;
/** These may follow a table in FROM, and are not reserved. */
const NOT_ALIASES = wordSet("LEFT RIGHT FULL NATURAL GROUP ORDER QUALIFY LIMIT");

export function columnsExcept(rendering: NodeRendering, relation: Argument, except: Argument): string[] | undefined {
  const unwanted = sqlList(rendering, except);
  return rendering.columnsOf(relation)?.filter((column) => spelling(unwanted, column) === undefined);
}

function starExcept(rendering: NodeRendering, except: readonly string[]): string {
  rendering.approximate = true;
  const names = except.map((name) => (/^\w+$/.test(name) ? name : quotedName(name, rendering.project.dialect)));
  return names.length > 0 ? `* exclude (${names.join(", ")})` : "*";
}

export function star(
  rendering: NodeRendering,
  ...[from, alias, except, prefix, suffix, quotes = true, unquotes, rename]: Argument[]
): Value {
  const qualifier = isTrue(alias) ? `${rendering.sql(alias)}.` : "";
  const [before, after] = [rendering.sql(prefix), rendering.sql(suffix)];
  const renamed = new Map(
    [...(rename instanceof Map ? rename : [])].map(([old, to]) => [textOf(old).toLowerCase(), textOf(to)]),
  );
  const columns = columnsExcept(rendering, from, except);
  if (!columns) {
    if (before + after !== "") return fromWarehouse("dbt_utils.star");
    const rest = starExcept(rendering, [...sqlList(rendering, except), ...renamed.keys()]);
    return [
      `${qualifier || `\uE003${textOf(from)}\uE003`}${rest}`,
      ...[...renamed].map(([old, to]) => `${qualifier}${old} as ${to}`),
    ].join(", ");
  }
  const quote = (name: string): string => quotedName(name, rendering.project.dialect);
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
export function withQualifiedStars(sql: string, dialect: Dialect): string {
  return sql.replace(STAR_OF, (mark, relation: string, at: number) => {
    const rest = sql.slice(at + mark.length).replace(STAR_OF, "");
    const tokens = tokensOf(rest, dialect);
    const from = tokens.findIndex(({ key }) => key === "FROM");
    const next = tokens.findIndex(({ key }, index) => index > from && key === "SELECT");
    const clause = from < 0 ? [] : tokens.slice(from, next < 0 ? undefined : next);
    const last = clause.findIndex(({ end }) => rest.endsWith(relation, end));
    if (last < 0) return "";
    const alias = clause[last + (clause[last + 1]?.key === "AS" ? 2 : 1)];
    const isAlias =
      alias?.kind === "quoted" || (alias?.kind === "word" && !RESERVED.has(alias.key) && !NOT_ALIASES.has(alias.key));
    return `${isAlias ? rest.slice(alias.start, alias.end) : relation}.`;
  });
}

export function unionRelations(
  rendering: NodeRendering,
  ...[relations, , include, exclude, sourceColumn = "_dbt_source_relation", where]: Argument[]
): string {
  const label = isGiven(sourceColumn) ? [rendering.sql(sourceColumn)] : [];
  const [wanted, unwanted] = [sqlList(rendering, include), sqlList(rendering, exclude)];
  const arms = itemsOf(relations).map((relation) => {
    const known = columnsExcept(rendering, relation, [...unwanted, ...label])?.filter(
      (column) => wanted.length === 0 || spelling(wanted, column),
    );
    const columns =
      known?.map((column) => quotedName(column, rendering.project.dialect)) ??
      (wanted.length > 0 ? wanted : [starExcept(rendering, unwanted)]);
    const list = [...label.map((name) => `${literal(textOf(relation))} as ${name}`), ...columns];
    return `(select ${list.join(", ")} from ${rendering.sql(relation)}${isTrue(where) ? ` where ${rendering.sql(where)}` : ""})`;
  });
  return arms.join(" union all by name ");
}

export function unpivot(
  rendering: NodeRendering,
  ...[relation, , exclude, remove, field = "field_name", value = "value"]: Argument[]
): Value {
  const kept = sqlList(rendering, exclude);
  const columns = columnsExcept(rendering, relation, [...kept, ...sqlList(rendering, remove)]);
  const arms = columns?.map((column) => {
    const list = [
      ...kept,
      `${literal(column)} as ${rendering.sql(field)}`,
      `${quotedName(column, rendering.project.dialect)} as ${rendering.sql(value)}`,
    ];
    return `select ${list.join(", ")} from ${rendering.sql(relation)}`;
  });
  return arms?.join(" union all ") ?? fromWarehouse("dbt_utils.unpivot");
}

export function deduplicate(rendering: NodeRendering, relation: Argument, keys: Argument, order: Argument): string {
  const window = `partition by ${rendering.sql(keys)}${isGiven(order) ? ` order by ${rendering.sql(order)}` : ""}`;
  return `select * from ${rendering.sql(relation)} qualify row_number() over (${window}) = 1`;
}
