// Random statements that change the rows of a project's tables.

import { type Queries, scopeOf, sqlOf } from "./queries.ts";

/** A table is `{ name, columns, settable, keyed }`. A keyed one has a unique `id`, which only an upsert may give. */
export function write(queries: Queries, tables) {
  const { dice } = queries;
  const table = dice.pick(tables);
  const { name, columns, settable, keyed } = table;
  const own = queries.range(table);
  const other = queries.range();
  const [alone, source, both] = [scopeOf(own), scopeOf(other), scopeOf(own, other)];
  const [first, second = first] = dice.some(settable, 2);
  const listed = dice.some(settable, 1 + dice.below(3));
  const where = (scope) => (dice.chance(50) ? ` WHERE ${queries.condition(scope)}` : "");
  const match = `${own.alias}.${dice.pick(columns)} = ${other.alias}.${dice.pick(other.columns)}`;
  // One row for each key, so that no row is updated twice.
  const grouped = `(SELECT ${queries.column(source)} AS key, ${queries.aggregate(source)} AS val FROM ${other.sql} GROUP BY 1)`;
  const insert = () => !keyed && `INSERT INTO ${name} (${listed.join(", ")}) ${sqlOf(queries.query(0, listed.length))}`;
  return dice.oneOf(
    insert,
    insert,
    () => {
      const width = columns.length - dice.below(2);
      const isOpen = !keyed && settable.length === columns.length;
      return isOpen && width > 0 && `INSERT INTO ${name} ${sqlOf(queries.query(0, width))}`;
    },
    () => {
      const values = (names) => `VALUES (${names.map(() => 1 + dice.below(4)).join(", ")})`;
      if (keyed) return undefined;
      return settable.length === columns.length && dice.chance(50)
        ? `INSERT INTO ${name} ${values(columns)}`
        : `INSERT INTO ${name} (${listed.join(", ")}) ${values(listed)}`;
    },
    () => {
      const action = dice.pick([
        "DO NOTHING",
        `DO UPDATE SET ${second} = excluded.${first} + ${own.alias}.${dice.pick(columns)}`,
        `DO UPDATE SET ${first} = excluded.${first} WHERE ${own.alias}.${dice.pick(columns)} > 2`,
      ]);
      const rows = `SELECT key, val FROM ${grouped} g WHERE key IS NOT NULL`;
      return keyed && `INSERT INTO ${name} AS ${own.alias} (id, ${first}) ${rows} ON CONFLICT (id) ${action}`;
    },
    () => `UPDATE ${own.sql} SET ${first} = ${queries.value(alone)}${where(alone)}`,
    () => `UPDATE ${own.sql} SET ${first} = ${dice.below(9)} WHERE ${queries.condition(alone)}`,
    () => `UPDATE ${own.sql} SET ${first} = g.val FROM ${grouped} g WHERE g.key = ${queries.column(alone)}`,
    () =>
      first !== second &&
      `UPDATE ${own.sql} SET (${first}, ${second}) = (SELECT max(${other.alias}.${other.columns[0]}), count(*) FROM ${other.sql} WHERE ${match})`,
    () =>
      dice.pick([
        `DELETE FROM ${own.sql} WHERE NOT (${queries.condition(alone)})`,
        `DELETE FROM ${own.sql} USING ${other.sql} WHERE ${match} AND ${queries.column(both)} > 5`,
      ]),
    () => {
      const key = keyed ? "id" : second;
      const added = key === first ? `(${key}) VALUES (g.key)` : `(${key}, ${first}) VALUES (g.key, g.val)`;
      const actions = [
        `WHEN MATCHED AND ${queries.column(alone)} > 6 THEN DELETE`,
        `WHEN MATCHED THEN UPDATE SET ${first} = g.val`,
        `WHEN NOT MATCHED AND g.key IS NOT NULL THEN INSERT ${added}`,
      ].filter((_, at) => at === 1 || dice.chance(50));
      return `MERGE INTO ${own.sql} USING ${grouped} g ON g.key = ${own.alias}.${key} ${actions.join(" ")}`;
    },
    () => {
      const into = dice.pick(tables.filter((found) => !found.keyed && found !== table));
      const [returned, condition] = [dice.pick(columns), queries.condition(alone, 2)];
      const change = dice.pick([
        `DELETE FROM ${own.sql} WHERE NOT (${condition})`,
        `UPDATE ${own.sql} SET ${first} = 1 WHERE ${condition}`,
      ]);
      return (
        into &&
        `WITH moved AS (${change} RETURNING ${dice.pick(["*", returned])}) INSERT INTO ${into.name} (${dice.pick(into.settable)}) SELECT ${returned} FROM moved`
      );
    },
  );
}
