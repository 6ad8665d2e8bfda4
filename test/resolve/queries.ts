// Generates valid PostgreSQL queries. Tables, CTEs, aliases and columns share few names, so that they often collide.

import fc from "fast-check";

export const SCHEMA = { t: ["a", "b", "c"], u: ["b", "a", "d"], v: ["e", "c", "f"], w: ["g", "h"] };

const COLUMN_NAMES = [..."abcdexy"];
const CTE_NAMES = [..."tupq"];
const ALIASES = [..."tuvpmn"];
const MAX_DEPTH = 3;

/**
 * `{ sql, named }`, where `named` holds each `table.column` that the query names straight from its table.
 * A query is built from a list of choices in which 0 is always the simplest, so it shrinks as the list does.
 */
function generate(qualifyOuter) {
  const tables = Object.fromEntries(Object.entries(SCHEMA).map(([name, columns]) => [name, { columns, table: name }]));
  return fc.array(fc.nat(59), { maxLength: 250, size: "max" }).map((choices) => {
    const writer = new QueryWriter(choices, qualifyOuter);
    const { sql } = writer.query({ tables, scopes: [], depth: 0 });
    return { sql, named: [...writer.named] };
  });
}

export const queries = generate(false);

/** These qualify every column of an outer query. Without a schema, a bare name is taken to be the inner table's. */
export const qualifiedQueries = generate(true);

/** `FUZZ_RUNS=20000 FUZZ_SEED=2 npx vitest run test/resolve` searches further. */
export function runs(numRuns) {
  return { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? numRuns) };
}

const namesOf = (columns) => columns.map(({ name }) => name);
const once = (names) => names.filter((name) => names.indexOf(name) === names.lastIndexOf(name));
const within = (context, scope) => ({ ...context, scopes: [scope, ...context.scopes] });
const deeper = (context) => ({ ...context, depth: context.depth + 1 });

/** Every way to name a column from the innermost scope. A scope is `{ ranges, columns }`. */
function references(scopes, qualifyOuter) {
  const found = [];
  const [hiddenColumns, hiddenRanges] = [new Set(), new Set()];
  for (const { ranges, columns } of scopes) {
    const bare = qualifyOuter && found.length > 0 ? [] : columns;
    const unambiguous = once(namesOf(bare)).filter((name) => !hiddenColumns.has(name));
    for (const column of columns) if (unambiguous.includes(column.name)) found.push({ ...column, sql: column.name });
    for (const range of ranges.filter(({ alias }) => !hiddenRanges.has(alias)))
      for (const column of range.columns) found.push({ ...column, sql: `${range.alias}.${column.name}` });
    for (const { name } of columns) hiddenColumns.add(name);
    for (const { alias } of ranges) hiddenRanges.add(alias);
  }
  return found;
}

class QueryWriter {
  named = new Set();
  at = 0;

  constructor(choices, qualifyOuter) {
    this.qualifyOuter = qualifyOuter;
    this.choices = choices;
  }

  below(limit) {
    return (this.choices[this.at++] ?? 0) % limit;
  }

  oneIn(odds) {
    return this.below(odds) === odds - 1;
  }

  pick(options) {
    return options[this.below(options.length)];
  }

  fresh(pool, taken) {
    return this.pick(pool.filter((name) => !taken.includes(name))) ?? `z${taken.length}`;
  }

  freshColumns(count) {
    const names = [];
    while (names.length < count) names.push(this.fresh(COLUMN_NAMES, names));
    return names;
  }

  nests(context, odds) {
    return context.depth < MAX_DEPTH && this.oneIn(odds);
  }

  /** `{ sql, columns }`, with `width` columns if that is given. */
  query(outer, width) {
    let context = outer;
    const ctes = new Map();
    while (ctes.size < 3 && this.nests(context, 4)) {
      const name = this.fresh(CTE_NAMES, [...ctes.keys()]);
      const body = this.oneIn(6) ? this.recursion(deeper(context)) : this.query(deeper(context));
      const listed = this.oneIn(4);
      const columns = listed ? this.freshColumns(body.columns.length) : body.columns;
      ctes.set(name, `${name}${listed ? ` (${columns.join(", ")})` : ""} AS (${body.sql})`);
      context = { ...context, tables: { ...context.tables, [name]: { columns } } };
    }
    let { sql, columns } = this.select(context, width);
    if (this.nests(context, 5)) {
      const operator = this.pick(["UNION ALL", "UNION", "INTERSECT", "EXCEPT"]);
      sql += ` ${operator} (${this.query(deeper(context), columns.length).sql})`;
    }
    if (this.oneIn(6)) sql += ` ORDER BY ${this.pick([1, ...columns])} LIMIT 5`;
    return { sql: ctes.size > 0 ? `WITH ${[...ctes.values()].join(", ")} ${sql}` : sql, columns };
  }

  recursion(context) {
    const { sql, columns } = this.select(context);
    const other = this.range(context, ["r"], null);
    const own = { alias: "r", columns: columns.map((name) => ({ name })) };
    const step = within(context, { ranges: [own, ...other.ranges], columns: [...own.columns, ...other.columns] });
    const items = columns.map(() => this.column(step)).join(", ");
    return {
      sql: `WITH RECURSIVE r AS (${sql} UNION ALL SELECT ${items} FROM r, ${other.sql}) SELECT * FROM r`,
      columns,
    };
  }

  select(outer, width) {
    const from = this.from(outer);
    const context = within(outer, from);
    const own = { ...context, scopes: [from] };
    const key = this.oneIn(6) ? this.column(own) : null;
    const [items, columns] = [[], []];
    const count = width ?? 1 + this.below(3);
    while (columns.length < count) {
      const starred = key === null && this.oneIn(3) ? this.pick([from, ...from.ranges]) : null;
      const widened = [...columns, ...namesOf(starred?.columns ?? [])];
      if (starred && once(widened).length === widened.length && widened.length <= (width ?? 8)) {
        items.push(starred === from ? "*" : `${starred.alias}.*`);
        columns.push(...namesOf(starred.columns));
        continue;
      }
      const value = key === null ? this.item(context) : columns.length === 0 ? key : this.aggregate(own);
      const implied = /^(?:\w+\.)?([a-z]\w*)$/.exec(value)?.[1];
      const keepsName = implied && !columns.includes(implied) && !this.oneIn(3);
      columns.push(keepsName ? implied : this.fresh(COLUMN_NAMES, columns));
      items.push(keepsName ? value : `${value} AS ${columns.at(-1)}`);
    }
    let sql = `SELECT ${items.join(", ")} FROM ${from.sql}`;
    if (this.oneIn(3)) sql += ` WHERE ${this.condition(context)}`;
    if (key !== null) sql += ` GROUP BY ${this.pick([key, 1])}`;
    if (key !== null && this.oneIn(3)) sql += ` HAVING ${this.aggregate(own)} > 0`;
    return { sql, columns };
  }

  from(context) {
    let left = this.range(context, [], null);
    while (left.ranges.length < 3 && this.oneIn(3)) {
      const type = this.pick(["JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"]);
      const taken = left.ranges.map(({ alias }) => alias);
      const right = this.range(context, taken, /RIGHT|FULL/.test(type) ? null : left);
      const both = { ranges: [...left.ranges, ...right.ranges], columns: [...left.columns, ...right.columns] };
      const shared = namesOf(left.columns).filter((name) => namesOf(right.columns).includes(name));
      const mergeable = shared.length > 0 && once(shared).length === shared.length;
      if (mergeable && this.oneIn(2)) {
        const natural = this.oneIn(4);
        const merged = natural ? shared : [this.pick(shared)];
        const rest = both.columns.filter(({ name }) => !merged.includes(name));
        const join = natural ? `NATURAL ${type} ${right.sql}` : `${type} ${right.sql} USING (${merged})`;
        left = { ...both, columns: [...merged.map((name) => ({ name })), ...rest], sql: `${left.sql} ${join}` };
      } else left = { ...both, sql: `${left.sql} ${type} ${right.sql} ON ${this.condition(within(context, both))}` };
    }
    return left;
  }

  /** One item of a FROM list. It may be LATERAL if `left` is given. */
  range(context, taken, left) {
    const source = this.nests(context, 3) ? this.subquery(context, left) : this.table(context);
    const bare = source.name && !taken.includes(source.name) && !this.oneIn(3);
    const alias = bare ? source.name : this.fresh(ALIASES, taken);
    const listed = !bare && !source.table && this.oneIn(5);
    const names = listed ? this.freshColumns(source.columns.length) : source.columns;
    const columns = names.map((name) => ({ name, table: source.table }));
    const sql = bare ? alias : `${source.sql} ${alias}${listed ? ` (${names.join(", ")})` : ""}`;
    return { sql, ranges: [{ alias, columns }], columns };
  }

  subquery(context, left) {
    const lateral = left !== null && this.oneIn(2);
    const { sql, columns } = this.query(deeper(lateral ? within(context, left) : context));
    return { sql: `${lateral ? "LATERAL " : ""}(${sql})`, columns };
  }

  table(context) {
    const name = this.pick(Object.keys(context.tables));
    return { ...context.tables[name], sql: name, name };
  }

  column(context) {
    const { sql, name, table } = this.pick(references(context.scopes, this.qualifyOuter));
    if (table) this.named.add(`${table}.${name}`);
    return sql;
  }

  item(context) {
    if (!this.oneIn(6)) return this.value(context);
    const [value, partition, order] = [this.column(context), this.column(context), this.column(context)];
    return `max(${value}) OVER (PARTITION BY ${partition} ORDER BY ${order})`;
  }

  aggregate(context) {
    return `min(${this.column(context)})${this.oneIn(4) ? ` FILTER (WHERE ${this.column(context)} > 0)` : ""}`;
  }

  value(context) {
    if (!this.oneIn(3)) return this.column(context);
    if (this.nests(context, 3)) return `(${this.query(deeper(context), 1).sql})`;
    return this.pick([
      () => `${this.column(context)} + ${this.column(context)}`,
      () => `coalesce(${this.column(context)}, ${this.value(context)})`,
      () => `CASE WHEN ${this.condition(context)} THEN ${this.column(context)} END`,
      () => "1",
    ])();
  }

  condition(context) {
    if (!this.nests(context, 4)) return `${this.column(context)} = ${this.column(context)}`;
    if (this.oneIn(2)) return `EXISTS (${this.query(deeper(context)).sql})`;
    return `${this.column(context)} IN (${this.query(deeper(context), 1).sql})`;
  }
}
