// Random functions, procedures, triggers and rules. Each gives the statements that define it.

import { namesOf, type Queries, scopeOf, sqlOf } from "./queries.ts";
import { write } from "./writes.ts";

const plpgsql = (body, variables = "") =>
  `LANGUAGE plpgsql AS $$\n${variables && `DECLARE ${variables}\n`}BEGIN\n  ${body}\nEND $$`;

export function scalarFunction(queries: Queries) {
  const { dice } = queries;
  const name = queries.fresh("calc");
  const range = queries.range();
  const { table, columns } = range;
  const scope = scopeOf(range);
  const [a, b] = [dice.pick(columns), dice.pick(columns)];
  const lookup = `SELECT ${queries.aggregate(scope)} FROM ${range.sql} WHERE ${queries.column(scope)} >= arg`;
  const head = `CREATE FUNCTION ${name}(arg int) RETURNS int`;
  const takesRow = dice.chance(15);
  queries.scalars.push({ name, takes: takesRow ? table : undefined });
  if (takesRow)
    return `CREATE FUNCTION ${name}(r ${table}) RETURNS int ${dice.pick([`LANGUAGE sql AS $$ SELECT r.${a} + 1 $$`, plpgsql(`RETURN r.${a};`)])}`;
  const firstRow = `FROM ${table} t WHERE t.${a} >= arg ORDER BY t.${a}, t.${b} LIMIT 1`;
  return dice.pick([
    `${head} LANGUAGE sql AS $$ ${lookup} $$`,
    `${head} LANGUAGE sql ${dice.pick([`RETURN (${lookup})`, `BEGIN ATOMIC ${lookup}; END`])}`,
    `${head} ${plpgsql(`SELECT * INTO r ${firstRow};\n  RETURN r.${b};`, `r ${dice.pick(["record", `${table}%ROWTYPE`])};`)}`,
    `${head} ${plpgsql(`v := (${lookup});\n  IF v > 4 THEN RETURN 1; END IF;\n  RETURN arg;`, `v ${table}.${a}%TYPE;`)}`,
    `${head} ${plpgsql(`FOR r IN SELECT * FROM ${table} LOOP\n    IF r.${a} > arg THEN total := total + coalesce(r.${b}, 0); END IF;\n  END LOOP;\n  RETURN total;`, "r record; total int := 0;")}`,
    `${head} ${plpgsql(`PERFORM 1 FROM ${table} WHERE ${a} = arg;\n  IF FOUND THEN RETURN 1; END IF;\n  RETURN 0;`)}`,
    `${head} ${plpgsql("OPEN cur;\n  FETCH cur INTO v;\n  CLOSE cur;\n  RETURN v;", `v int; cur CURSOR FOR SELECT t.${b} ${firstRow};`)}`,
    `CREATE FUNCTION ${name}(arg ${table}.${a}%TYPE, OUT result int) ${plpgsql(`SELECT max(t.${b}) INTO result FROM ${table} t WHERE t.${b} <> arg;`)}`,
  ]);
}

export function tableFunction(queries: Queries) {
  const { dice } = queries;
  const name = queries.fresh("rows");
  const { name: table, columns } = dice.pick(queries.relations);
  const query = queries.query(1);
  const outputs = namesOf(query).map(() => queries.fresh("o"));
  const [returns, given, sql] = dice.pick([
    [`SETOF ${table}`, columns, `SELECT * FROM ${table} WHERE ${dice.pick(columns)} > arg`],
    [`TABLE (${outputs.map((output) => `${output} int`).join(", ")})`, outputs, sqlOf(query)],
  ]);
  queries.tableFunctions.push({ name, columns: given });
  const body = dice.pick([`LANGUAGE sql AS $$ ${sql} $$`, plpgsql(`RETURN QUERY ${sql};`)]);
  return `CREATE FUNCTION ${name}(arg int) RETURNS ${returns} ${body}`;
}

/** Gives its definition, if it has one, and the statement that runs it. */
export function procedure(queries: Queries, tables) {
  const { dice } = queries;
  const name = queries.fresh("work");
  const range = queries.range();
  const { name: into, settable } = dice.pick(tables);
  const [a, b, set] = [dice.pick(range.columns), dice.pick(range.columns), dice.pick(settable)];
  const change = () => write(queries, tables);
  const body = dice.pick([
    `${change()};`,
    `${change()};\n  ${change()};`,
    `IF (SELECT max(${a}) FROM ${range.table}) > 7 THEN\n    ${change()};\n  END IF;`,
    `SELECT sum(${a}) INTO v FROM ${range.table};\n  UPDATE ${into} SET ${set} = v + arg;`,
    `FOR r IN SELECT * FROM ${range.table} ORDER BY ${a}, ${b} LOOP\n    UPDATE ${into} SET ${set} = r.${b} WHERE ${dice.pick(settable)} = r.${a};\n  END LOOP;`,
    `FOR r IN SELECT ${a} AS one, ${b} AS other FROM ${range.table} ORDER BY 1, 2 LOOP\n    EXIT WHEN r.other > 6;\n    UPDATE ${into} SET ${set} = ${set} + 1;\n  END LOOP;`,
    `UPDATE ${into} SET ${set} = 0 WHERE ${dice.pick(settable)} = 3;\n  IF NOT FOUND THEN\n    ${change()};\n  END IF;`,
    `CREATE TEMP TABLE ${name}_rows AS SELECT * FROM ${range.table};\n  UPDATE ${into} SET ${set} = (SELECT max(${a}) FROM ${name}_rows);\n  DROP TABLE ${name}_rows;`,
    `${change()};\n  GET DIAGNOSTICS v = ROW_COUNT;\n  UPDATE ${into} SET ${set} = v;`,
    `SELECT count(DISTINCT ${a}) INTO v FROM ${range.table};\n  IF v < 6 THEN RETURN; END IF;\n  UPDATE ${into} SET ${set} = 2;`,
    dice.pick([`EXECUTE $q$${change()}$q$;`, `EXECUTE format('UPDATE %s SET %I = 3', '${into}', '${set}');`]),
  ]);
  const variables = "v int; r record;";
  return dice.pick([
    [`CREATE PROCEDURE ${name}(arg int) ${plpgsql(body, variables)}`, `CALL ${name}(2)`],
    [
      `CREATE FUNCTION ${name}(arg int) RETURNS void ${plpgsql(body, variables)}`,
      `SELECT ${name}((SELECT min(${b}) FROM ${range.table}))`,
    ],
    [undefined, `DO ${plpgsql(body, `arg int := 2; ${variables}`).replace(" AS ", " ")}`],
  ]);
}

/** `log` is a table with no trigger of its own. */
export function trigger(queries: Queries, table, log) {
  const { dice } = queries;
  const name = queries.fresh("fire");
  const [a, b] = [dice.pick(table.columns), dice.pick(table.columns)];
  const [set, logged] = [dice.pick(table.settable), dice.pick(log.settable)];
  const other = queries.range();
  const lookup = `(SELECT max(${queries.column(scopeOf(other))}) FROM ${other.sql})`;
  const note = (value) => `INSERT INTO ${log.name} (${logged}) VALUES (${value})`;
  const each = `ON ${table.name} FOR EACH ROW`;
  if (dice.chance(20)) {
    const [event, row] = dice.pick([
      ["INSERT", "NEW"],
      ["UPDATE", "OLD"],
      ["DELETE", "OLD"],
    ]);
    const condition = dice.chance(40) ? ` WHERE ${row}.${b} > 3` : "";
    return [`CREATE RULE ${name} AS ON ${event} TO ${table.name}${condition} DO ALSO ${note(`${row}.${a}`)}`];
  }
  const [when, body] = dice.pick([
    [`BEFORE INSERT OR UPDATE ${each}`, `NEW.${set} := ${dice.pick([`NEW.${a} + 1`, lookup, "4"])};`],
    [`BEFORE INSERT ${each}`, `IF NEW.${a} > 5 THEN NEW.${set} = 0; END IF;`],
    [`BEFORE INSERT ${each}`, `IF NEW.${a} = 2 THEN RETURN NULL; END IF;`],
    [`BEFORE INSERT ${each}`, `SELECT ${lookup} INTO NEW.${set};`],
    [`AFTER INSERT ${each}`, `IF NEW.${a} < 0 THEN RAISE EXCEPTION 'bad %', NEW.${b}; END IF;`],
    [`AFTER INSERT OR UPDATE ${each}`, `${note(`NEW.${a}`)};`],
    [`AFTER INSERT ${each} WHEN (NEW.${b} > 4)`, `${note(dice.pick([`NEW.${a}`, "1"]))};`],
    [`AFTER INSERT OR UPDATE OF ${set} ${each}`, `${note(`coalesce(OLD.${a}, NEW.${b})`)};`],
    [`AFTER INSERT OR DELETE ${each}`, `${note("abs(hashtext(to_jsonb(NEW)::text) % 50)")};`],
    [
      `AFTER INSERT ${each}`,
      `UPDATE ${log.name} SET ${logged} = NEW.${a} WHERE ${dice.pick(log.columns)} IS DISTINCT FROM NEW.${b};`,
    ],
    [
      `AFTER INSERT ON ${table.name} REFERENCING NEW TABLE AS arrived FOR EACH STATEMENT`,
      `INSERT INTO ${log.name} (${logged}) SELECT sum(${a}) FROM arrived;`,
    ],
    ...(log.like === table.name
      ? Array(6).fill([
          `AFTER INSERT ${each}`,
          `INSERT INTO ${log.name} ${dice.pick(["SELECT NEW.*", "VALUES (NEW.*)"])};`,
        ])
      : []),
  ]);
  return [
    `CREATE FUNCTION ${name}() RETURNS trigger ${plpgsql(`${body}\n  RETURN NEW;`)}`,
    `CREATE TRIGGER on_${name} ${when} EXECUTE FUNCTION ${name}()`,
  ];
}
