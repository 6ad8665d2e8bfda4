// Random queries over a project's relations. Every value is an integer, and every result is the same on each run.

export const COLUMN_NAMES = "qty price cost score tax fee age size mass rate dose area".split(" ");

/** A query is `{ head, items, tail }`, so that a mutation can edit its select list. An item is `{ sql, names }`. */
export function sqlOf({ head, items, tail }) {
  return `${head}${items.map(({ sql }) => sql).join(", ")}${tail}`;
}

export function namesOf({ items }) {
  return items.flatMap(({ names }) => names);
}

export function item(value, name) {
  return {
    sql: value === name || value.match(/^\w+\.(\w+)$/)?.[1] === name ? value : `${value} AS ${name}`,
    value,
    names: [name],
  };
}

const isDistinct = (names) => new Set(names).size === names.length;

/** A scope is `{ ranges, bare }`: its aliases with their columns, and the names that need no alias. */
export function scopeOf(...ranges) {
  const all = ranges.flatMap(({ columns }) => columns);
  return { ranges, bare: all.filter((name) => all.indexOf(name) === all.lastIndexOf(name)) };
}

export class Queries {
  /** `{ name, columns }`, for all that can be read. */
  relations = [];
  /** `{ name, takes }`, where `takes` is the table whose row is its argument, if that is no integer. */
  scalars = [];
  /** `{ name, columns }`. Each takes an integer. */
  tableFunctions = [];
  private count = 0;

  constructor(readonly dice) {}

  fresh(prefix) {
    return `${prefix}${++this.count}`;
  }

  range(relation = this.dice.pick(this.relations)) {
    const alias = this.fresh("x");
    return { alias, columns: relation.columns, table: relation.name, sql: `${relation.name} ${alias}` };
  }

  column({ ranges, bare }) {
    if (bare.length > 0 && this.dice.chance(40)) return this.dice.pick(bare);
    const { alias, columns } = this.dice.pick(ranges);
    return `${alias}.${this.dice.pick(columns)}`;
  }

  /** From inside a subquery, where a bare name could be taken by the inner table. */
  outerColumn(scope, inner) {
    return this.column({ ...scope, bare: scope.bare.filter((name) => !inner.columns.includes(name)) });
  }

  value(scope, depth = 0) {
    const { dice } = this;
    const column = () => this.column(scope);
    if (depth > 1 || dice.chance(55)) return column();
    const inner = () => this.value(scope, depth + 1);
    const range = dice.pick(scope.ranges);
    return dice.oneOf(
      () => `(${inner()} + ${inner()})`,
      () => `(${column()} * 3 % 7)`,
      () => `coalesce(${inner()}, ${column()}, 0)`,
      () => `CASE WHEN ${this.condition(scope, depth + 1)} THEN ${column()} ELSE ${dice.below(9)} END`,
      () => `CASE ${column()} WHEN 1 THEN 5 WHEN 2 THEN 6 ELSE 7 END`,
      () =>
        dice.pick([
          `greatest(${column()}, 4)`,
          `length(${column()}::text || 'a')`,
          `(ARRAY[${column()}, 3])[1 + ${column()} % 2]`,
        ]),
      () => {
        const other = this.range();
        const own = scopeOf(other);
        const where = `${this.column(own)} = ${this.outerColumn(scope, other)}`;
        return `(SELECT ${this.aggregate(own, 2)} FROM ${other.sql} WHERE ${where})`;
      },
      () => {
        const called = dice.pick(this.scalars);
        if (!called?.takes) return called && `${called.name}(${inner()})`;
        const row = scope.ranges.find(({ table }) => table === called.takes);
        return row && `${called.name}(${row.alias})`;
      },
      () =>
        range.table &&
        dice.pick([
          `abs(hashtext(${range.alias}::text) % 50)`,
          `abs(hashtext(to_jsonb(${range.alias}.*)::text) % 50)`,
          `(row_to_json(${range.alias}) ->> '${dice.pick(range.columns)}')::int`,
          `(${range.alias}).${dice.pick(range.columns)}`,
        ]),
    );
  }

  aggregate(scope, depth = 1) {
    const { dice } = this;
    const value = () => this.value(scope, depth);
    return dice.oneOf(
      () => `${dice.pick(["max", "min", "sum", "count"])}(${value()})::int`,
      () => `max(${value()})`,
      () => dice.pick(["count(*)::int", `count(DISTINCT ${value()})::int`]),
      () => `(sum(${value()}) FILTER (WHERE ${this.condition(scope, 2)}))::int`,
      () => {
        const column = this.column(scope);
        return dice.pick([
          `(array_agg(${column} ORDER BY ${this.column(scope)}, ${column}))[1]`,
          `percentile_disc(0.5) WITHIN GROUP (ORDER BY ${column})`,
        ]);
      },
    );
  }

  condition(scope, depth = 0) {
    const { dice } = this;
    const value = () => this.value(scope, depth + 1);
    if (depth > 1 || dice.chance(55)) return `${value()} ${dice.pick(["> 1", "< 7", "<> 3", "IS NOT NULL"])}`;
    const other = this.range();
    const inner = () => this.column(scopeOf(other));
    return dice.oneOf(
      () => `(${value()} <= ${value()} OR ${this.condition(scope, depth + 1)})`,
      () => `${value()} ${dice.pick(["IN", "> ANY"])} (SELECT ${inner()} FROM ${other.sql})`,
      () =>
        `${dice.pick(["", "NOT "])}EXISTS (SELECT ${dice.pick(["1", "*"])} FROM ${other.sql} WHERE ${inner()} = ${this.outerColumn(scope, other)})`,
      () => `(${value()}, ${value()}) IN (SELECT ${inner()}, ${inner()} FROM ${other.sql})`,
    );
  }

  private source(depth) {
    const { dice } = this;
    if (depth > 1 || dice.chance(72)) return this.range();
    const alias = this.fresh("x");
    return dice.oneOf(
      () => {
        const query = this.query(depth + 1);
        return { alias, columns: namesOf(query), sql: `(${sqlOf(query)}) ${alias}` };
      },
      () => {
        const called = dice.pick(this.tableFunctions);
        return called && { alias, columns: called.columns, sql: `${called.name}(${dice.below(4)}) ${alias}` };
      },
      () => {
        // An alias list renames the first columns, whichever they are.
        const { name, columns } = dice.pick(this.relations);
        const renamed = columns.slice(0, 1 + dice.below(columns.length)).map(() => this.fresh("p"));
        const all = [...renamed, ...columns.slice(renamed.length)];
        return dice.chance(40) && { alias, columns: all, sql: `${name} ${alias} (${renamed.join(", ")})` };
      },
    );
  }

  /** A scope with its `sql`, and the names that a star over it gives. */
  from(depth, first = this.source(depth)) {
    const { dice } = this;
    if (dice.chance(60)) return { ...scopeOf(first), sql: first.sql, star: first.columns };
    const second = this.source(depth + 1);
    const shared = first.columns.filter((name) => second.columns.includes(name));
    const side = dice.pick(["JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"]);
    const joined = (sql, merged = [], other = second) => {
      const scope = scopeOf(first, other);
      const rest = [...first.columns, ...other.columns].filter((name) => !merged.includes(name));
      return { ...scope, bare: [...scope.bare, ...merged], sql: `${first.sql}${sql}`, star: [...merged, ...rest] };
    };
    const on = () => `${first.alias}.${dice.pick(first.columns)} = ${second.alias}.${dice.pick(second.columns)}`;
    return dice.oneOf(
      () => joined(` ${side} ${second.sql} ON ${on()}`),
      () => joined(` ${side} ${second.sql} ON ${on()}`),
      () => {
        const key = dice.pick(shared);
        return key && joined(` ${side} ${second.sql} USING (${key})`, [key]);
      },
      () => shared.length > 0 && joined(` NATURAL ${side} ${second.sql}`, shared),
      () => {
        const [alias, name] = [this.fresh("x"), this.fresh("p")];
        const lateral = dice.pick([
          `LATERAL (SELECT max(${second.alias}.${dice.pick(second.columns)}) AS ${name} FROM ${second.sql} WHERE ${on()}) ${alias}`,
          `unnest(ARRAY[${first.alias}.${dice.pick(first.columns)}, 1]) ${alias} (${name})`,
          `generate_series(1, ${first.alias}.${dice.pick(first.columns)} % 3) ${alias} (${name})`,
        ]);
        return joined(`, ${lateral}`, [], { alias, columns: [name] });
      },
    );
  }

  private named(values, taken = []) {
    const used = [...taken];
    return values.map((value) => {
      const own = value.match(/^(?:\w+\.)?([a-z]\w*)$/)?.[1];
      const wanted = own && this.dice.chance(75) ? own : this.dice.pick(COLUMN_NAMES);
      used.push(used.includes(wanted) ? this.fresh("c") : wanted);
      return item(value, used.at(-1));
    });
  }

  /** With a `width`, it has just that many columns. */
  select(depth, width?, first?) {
    const { dice } = this;
    const from = this.from(depth, first);
    const count = width ?? 2 + dice.below(3);
    const times = (length, make) => Array.from({ length }, make);
    const tail = ` FROM ${from.sql}${dice.chance(30) ? ` WHERE ${this.condition(from, depth)}` : ""}`;
    const plain = () => ({ head: "SELECT ", items: this.named(times(count, () => this.value(from, depth))), tail });
    const starred = () => {
      const range = dice.pick(from.ranges);
      const star =
        isDistinct(from.star) && dice.chance(60)
          ? { sql: "*", names: from.star }
          : { sql: `${range.alias}.*`, names: range.columns };
      const more = width === undefined ? dice.below(2) : width - star.names.length;
      if (more < 0) return undefined;
      const items = [
        star,
        ...this.named(
          times(more, () => this.value(from, depth)),
          star.names,
        ),
      ];
      return { head: dice.chance(12) ? "SELECT DISTINCT " : "SELECT ", items, tail };
    };
    const inOrder = (query) =>
      namesOf(query)
        .map((_, at) => at + 1)
        .join(", ");
    return dice.oneOf(
      plain,
      plain,
      starred,
      starred,
      () => {
        const values = [...times(count - 1, () => this.column(from)), `generate_series(1, ${this.column(from)} % 3)`];
        return dice.chance(30) && { head: "SELECT ", items: this.named(values), tail };
      },
      () => {
        const key = this.column(from);
        const by = dice.pick([key, key, "1", `ROLLUP (${key})`]);
        const having = dice.chance(25) ? ` HAVING ${this.aggregate(from)} > 1` : "";
        const items = this.named([key, ...times(count - 1, () => this.aggregate(from))]);
        return { head: "SELECT ", items, tail: `${tail} GROUP BY ${by}${having}` };
      },
      () => {
        const window = `PARTITION BY ${this.column(from)} ORDER BY ${this.column(from)}`;
        const call = dice.pick(["rank()", "count(*)", `sum(${this.column(from)})`]);
        const isNamed = dice.chance(30);
        const values = [
          ...times(count - 1, () => this.column(from)),
          `(${call} OVER ${isNamed ? "w" : `(${window})`})::int`,
        ];
        return { head: "SELECT ", items: this.named(values), tail: isNamed ? `${tail} WINDOW w AS (${window})` : tail };
      },
      () => {
        const query = plain();
        const key = `${from.ranges[0].alias}.${dice.pick(from.ranges[0].columns)}`;
        return dice.pick([
          { ...query, head: "SELECT DISTINCT " },
          { ...query, head: `SELECT DISTINCT ON (${key}) `, tail: `${tail} ORDER BY ${key}, ${inOrder(query)}` },
          { ...query, tail: `${tail} ORDER BY ${key}, ${inOrder(query)} LIMIT 4` },
        ]);
      },
    );
  }

  query(depth = 0, width?) {
    const { dice } = this;
    if (depth > 1 || dice.chance(68)) return this.select(depth, width);
    const name = this.fresh("cte");
    const reading = (columns, definition) => {
      const body = this.select(depth + 1, width, this.range({ name, columns }));
      return { ...body, head: `WITH ${definition} ${body.head}` };
    };
    const common = () => {
      const inner = this.query(depth + 1);
      const listed = dice.chance(20) && namesOf(inner).map(() => this.fresh("p"));
      return reading(
        listed || namesOf(inner),
        `${name}${listed ? ` (${listed.join(", ")})` : ""} AS (${sqlOf(inner)})`,
      );
    };
    const set = () => {
      const first = this.select(depth + 1, width);
      const operator = dice.pick(["UNION ALL", "UNION ALL", "UNION", "EXCEPT", "INTERSECT"]);
      const second = sqlOf(this.select(depth + 1, namesOf(first).length));
      return { ...first, head: `(${first.head}`, tail: `${first.tail}) ${operator} (${second})` };
    };
    return dice.oneOf(common, common, set, set, () => {
      const range = this.range();
      const [start, other] = [0, 1].map(() => this.column(scopeOf(range)));
      const arms = `SELECT ${start}, ${other} FROM ${range.sql} UNION SELECT n + 3, m FROM ${name} WHERE n < 6`;
      return reading(["n", "m"], `RECURSIVE ${name} (n, m) AS (${arms})`);
    });
  }
}
