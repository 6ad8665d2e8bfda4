// Random PostgreSQL projects. The schema runs first, then the source tables are loaded from outside, then the jobs run.

import { COLUMN_NAMES, namesOf, Queries, sqlOf } from "./queries.ts";
import { procedure, scalarFunction, tableFunction, trigger } from "./routines.ts";
import { write } from "./writes.ts";

/** A statement is its SQL, or a definition that can be edited: `{ name, kind, start, head, items, tail }`. */
export function textOf(statement) {
  return typeof statement === "string" ? statement : `${statement.start} ${statement.name}${sqlOf(statement)}`;
}

export function randomProject(dice) {
  return new ProjectWriter(dice).project();
}

export function randomValues(dice, column) {
  const ids = dice.some([1, 2, 3, 4, 5, 6, 7, 8, 9], 6);
  return ids.map((id) =>
    column === "id" ? id : column === "k" ? 1 + dice.below(4) : dice.chance(8) ? null : dice.below(10),
  );
}

class ProjectWriter {
  private readonly queries: Queries;
  private readonly schema = [];
  private readonly jobs = [];
  /** The source tables, each with the values of its columns. */
  private readonly loads = [];
  /** All that can be written. */
  private readonly tables = [];
  private readonly prefix: string;

  constructor(private readonly dice) {
    this.queries = new Queries(dice);
    this.prefix = dice.pick(["", "", "app."]);
  }

  project() {
    const { dice, queries, schema, jobs, loads, tables } = this;
    for (let count = 2 + dice.below(2); count > 0; count--) this.source();
    this.table("sink", dice.some(COLUMN_NAMES, 3 + dice.below(2)));
    for (let count = dice.below(4); count > 0; count--) this.schemaObject();
    const calls = queries.scalars.filter(({ takes }) => !takes).map(({ name }) => `${name}(${dice.below(5)})`);
    for (let count = 1 + dice.below(5); count > 0; count--) this.job();
    // A function's body is bound only when it runs.
    const selects = [
      ...calls.map((call) => `SELECT ${call} AS result`),
      ...queries.scalars.flatMap(({ name, takes }) => (takes ? `SELECT ${name}(t) AS result FROM ${takes} t` : [])),
      ...queries.tableFunctions.map(({ name }) => `SELECT * FROM ${name}(1)`),
    ];
    for (const select of selects) jobs.push(`CREATE TABLE ${this.name("called")} AS ${select}`);
    const sources = tables.map(({ name }) => name);
    return { schema, jobs, loads, sources, layout: dice.pick(Object.keys(LAYOUTS)) };
  }

  private name(kind) {
    return this.prefix + this.queries.fresh(`${kind}_`);
  }

  private add(table) {
    this.queries.relations.push(table);
    this.tables.push(table);
    return table;
  }

  private table(kind, names, { keyed = false, constraints = [], options = "", inherited = [] } = {}) {
    const { dice } = this;
    const name = this.name(kind);
    const items = names.map((column) => {
      const option = column === "id" && keyed && dice.pick([" PRIMARY KEY", " NOT NULL UNIQUE"]);
      const value = `int${option || (dice.chance(8) ? dice.pick([" DEFAULT 3", ` CHECK (${column} > -99)`]) : "")}`;
      return { sql: `${column} ${value}`, type: value, names: [column] };
    });
    if (dice.chance(12)) {
      const type = `int GENERATED ALWAYS AS (${dice.pick(names)} + 1) STORED`;
      const column = this.queries.fresh("made");
      items.push({ sql: `${column} ${type}`, type, names: [column] });
    }
    const tail = `${constraints.map((constraint) => `, ${constraint}`).join("")})${options}`;
    this.schema.push({ name, kind: "table", start: "CREATE TABLE", head: " (", items, tail });
    const columns = [...inherited, ...namesOf({ items })];
    const settable = columns.filter((column) => !column.startsWith("made") && !(keyed && column === "id"));
    return this.add({ name, columns, settable, keyed });
  }

  private load({ name, columns }, family = name) {
    const values = Object.fromEntries(columns.map((column) => [column, randomValues(this.dice, column)]));
    this.loads.push({ name, family, values });
  }

  private source() {
    const { dice, schema } = this;
    const names = ["id", "k", ...dice.some(COLUMN_NAMES, 3 + dice.below(3))];
    const [a, b] = dice.some(names.slice(1), 2);
    const shape = dice.pick(["plain", "plain", "plain", "keyed", "keyed", "partitioned", "inherited"]);
    const constraint = dice.pick([
      `CHECK (${a} + ${b} > -99)`,
      `CONSTRAINT ${this.queries.fresh("rule")} CHECK (${a} > -99)`,
    ]);
    const table = this.table("src", names, {
      keyed: shape === "keyed",
      constraints: dice.chance(15)
        ? [shape === "keyed" ? dice.pick([constraint, `UNIQUE (id, ${a})`]) : constraint]
        : [],
      options: shape === "partitioned" ? " PARTITION BY LIST (k)" : "",
    });
    const { name, columns } = table;
    this.load(table);
    if (shape === "partitioned") {
      const [part, rest] = [this.name("part"), this.name("part")];
      const isAttached = dice.chance(35) && !columns.some((column) => column.startsWith("made"));
      if (isAttached) schema.push(`CREATE TABLE ${part} (LIKE ${name} INCLUDING ALL)`);
      schema.push(
        isAttached
          ? `ALTER TABLE ${name} ATTACH PARTITION ${part} FOR VALUES IN (1, 2)`
          : `CREATE TABLE ${part} PARTITION OF ${name} FOR VALUES IN (1, 2)`,
        `CREATE TABLE ${rest} PARTITION OF ${name} DEFAULT`,
      );
      this.queries.relations.push({ name: part, columns });
    } else if (shape === "inherited") {
      const child = this.table("child", [this.queries.fresh("own")], {
        options: ` INHERITS (${name})`,
        inherited: columns,
      });
      this.load(child, name);
    }
    if (dice.chance(35)) schema.push(this.attachment(table));
    if (shape === "keyed" && dice.chance(30)) {
      const link = { name: this.name("link"), columns: ["ref"] };
      schema.push(
        `CREATE TABLE ${link.name} (ref int REFERENCES ${name} ON DELETE ${dice.pick(["CASCADE", "SET NULL"])})`,
      );
      this.jobs.push(`INSERT INTO ${link.name} SELECT id FROM ${name}`);
      this.queries.relations.push(link);
    }
  }

  /** Something that names a table or its columns, and moves no data. */
  private attachment({ name, columns, settable, keyed }) {
    const { dice } = this;
    const [a, b, set] = [dice.pick(columns), dice.pick(columns), dice.pick(settable)];
    const label = this.queries.fresh("tie");
    const keyedTable = this.tables.find((table) => table.keyed && table.name !== name);
    return dice.pick([
      `CREATE INDEX ${label} ON ${name} (${a})`,
      `CREATE INDEX ON ${name} ((${a} + 1)) ${dice.pick([`WHERE ${b} > 0`, `INCLUDE (${b})`])}`,
      `ALTER TABLE ${name} ADD CONSTRAINT ${label} ${keyed ? `UNIQUE (id, ${set})` : `CHECK (${a} > -99)`}`,
      `ALTER TABLE ${name} ALTER COLUMN ${set} ${dice.pick(["SET DEFAULT 1", "SET STATISTICS 50", "DROP NOT NULL"])}`,
      dice.pick([`COMMENT ON COLUMN ${name}.${a} IS 'A number'`, `COMMENT ON TABLE ${name} IS 'Numbers'`]),
      `GRANT SELECT${dice.pick(["", ` (${a})`])} ON ${name} TO PUBLIC`,
      `CREATE POLICY ${label} ON ${name} USING (${a} > 0)`,
      dice.pick([
        `CREATE SEQUENCE ${label} OWNED BY ${name}.${a}`,
        `CREATE STATISTICS ${label} ON id, ${settable.at(-1)} FROM ${name}`,
      ]),
      keyedTable
        ? `CREATE TABLE ${this.name("link")} (ref int, FOREIGN KEY (ref) REFERENCES ${keyedTable.name}${dice.pick(["", " (id)"])})`
        : `ANALYZE ${name} (${a})`,
    ]);
  }

  private derived(into, kind, start, listsColumns = false) {
    const query = this.queries.query();
    const name = kind === "temp" ? this.queries.fresh("temp_") : this.name(kind);
    const columns = listsColumns ? namesOf(query).map(() => this.queries.fresh("p")) : namesOf(query);
    const head = `${listsColumns ? ` (${columns.join(", ")})` : ""} AS ${query.head}`;
    into.push({ ...query, name, kind, start, head });
    return { name, columns, settable: columns };
  }

  private schemaObject() {
    const { dice, queries, schema, tables } = this;
    const view = () => queries.relations.push(this.derived(schema, "view", "CREATE VIEW", dice.chance(12)));
    const fired = () => {
      const table = dice.pick(tables.filter(({ name }) => !name.includes("log_")));
      const like = dice.chance(25) && table.settable.length === table.columns.length ? table.name : undefined;
      const log = like ? { ...table, name: this.name("log"), like } : this.table("log", dice.some(COLUMN_NAMES, 2));
      if (like) schema.push(`CREATE TABLE ${this.add(log).name} (LIKE ${like})`);
      return schema.push(...trigger(queries, table, log));
    };
    dice.oneOf(
      view,
      view,
      fired,
      fired,
      () => schema.push(scalarFunction(queries)),
      () => schema.push(scalarFunction(queries)),
      () => schema.push(tableFunction(queries)),
      () => {
        const made = this.derived(schema, "kept", "CREATE MATERIALIZED VIEW");
        this.jobs.push(`REFRESH MATERIALIZED VIEW ${made.name}`);
        return queries.relations.push(made);
      },
      () => {
        // A view that can be written through.
        const table = dice.pick(tables);
        const [name, columns] = [this.name("view"), dice.some(table.settable, 3)];
        schema.push(`CREATE VIEW ${name} AS SELECT ${columns.join(", ")} FROM ${table.name}`);
        return dice.chance(30) && !table.keyed
          ? this.add({ name, columns, settable: columns })
          : queries.relations.push({ name, columns });
      },
    );
  }

  private job() {
    const { dice, queries, jobs, tables } = this;
    const change = () => jobs.push(write(queries, tables));
    const built = () => this.add(this.derived(jobs, "mart", "CREATE TABLE"));
    dice.oneOf(
      change,
      change,
      change,
      built,
      built,
      () => {
        // One name for two temporary tables in turn.
        const name = queries.fresh("temp_");
        return [0, 1].map((turn) => {
          const query = queries.query(1);
          const create = `CREATE TEMP TABLE ${name} AS ${sqlOf(query)}`;
          const made = { name: this.name("mart"), columns: dice.some(namesOf(query), 2) };
          const copy = `SELECT ${made.columns.join(", ")} INTO ${made.name} FROM ${name}`;
          jobs.push(turn === 0 ? create : follows(create), follows(copy), follows(`DROP TABLE ${name}`));
          return this.add({ ...made, settable: made.columns });
        });
      },
      () => jobs.push(sqlOf(queries.query())),
      () => {
        // A temporary table is gone with its script, so its statements stay together.
        const script = [];
        const temp = this.derived(script, "temp", "CREATE TEMP TABLE");
        const others = queries.relations;
        queries.relations = [temp, temp, dice.pick(others)];
        if (dice.chance(40)) script.push(write(queries, [temp]));
        const made = dice.chance(60) ? this.derived(script, "mart", "CREATE TABLE") : undefined;
        if (!made) script.push(write(queries, tables));
        if (dice.chance(50)) script.push(`DROP TABLE ${temp.name}`);
        queries.relations = others;
        if (made) this.add(made);
        return jobs.push(...script.map((statement, at) => (at === 0 ? statement : follows(statement))));
      },
      () => {
        const [definition, call] = procedure(queries, tables);
        return jobs.push(...(definition ? [definition] : []), call);
      },
      () => {
        const table = dice.pick(tables.filter(({ name }) => name.includes("mart_")));
        if (!table) return undefined;
        const { name } = table;
        const column = queries.fresh("late");
        const old = dice.pick(table.columns);
        return dice.oneOf(
          () => {
            jobs.push(`ALTER TABLE ${name} ADD COLUMN ${column} int`, `UPDATE ${name} SET ${column} = ${old} + 1`);
            return Object.assign(table, { columns: [...table.columns, column] });
          },
          () => {
            jobs.push(`ALTER TABLE ${name} RENAME COLUMN ${old} TO ${column}`);
            const columns = table.columns.map((each) => (each === old ? column : each));
            return Object.assign(table, { columns, settable: columns });
          },
          () => jobs.push(`ALTER TABLE ${name} ALTER COLUMN ${old} TYPE int USING ${dice.pick(table.columns)} + 1`),
          () => jobs.push(`TRUNCATE ${name}`, `INSERT INTO ${name} ${sqlOf(queries.query(0, table.columns.length))}`),
          () =>
            jobs.push(
              `CREATE TABLE ${name}_new AS SELECT * FROM ${name} WHERE ${old} > 1`,
              follows(`DROP TABLE ${name}`),
              follows(`ALTER TABLE ${name}_new RENAME TO ${name.split(".").at(-1)}`),
            ),
        );
      },
    );
  }
}

/** Marks a statement that is in the same script as the one before it. */
function follows(statement) {
  return typeof statement === "string" ? ` ${statement}` : { ...statement, start: ` ${statement.start}` };
}

const numbered = (folder, first) => (at) => `${folder}/${String(first + at).padStart(3, "0")}_step.sql`;

/** For each way to lay a project out: the paths of its schema's scripts, and of its jobs. */
const LAYOUTS = {
  "one file": [() => "all.sql", () => "all.sql"],
  "one series": [numbered("sql", 1), numbered("sql", 101)],
  "migrations and numbered jobs": [numbered("migrations", 1), numbered("jobs", 1)],
  "migrations and named jobs": [numbered("migrations", 1), (at) => `jobs/${"zmaybxcwdveufthsgr"[at % 18]}_job.sql`],
  "a runner": [
    (at) => `schema/${"zmaybxcwdveufthsgrqp"[at % 20]}_part.sql`,
    (at) => `jobs/${"zmaybxcwdveufthsgr"[at % 18]}_job.sql`,
  ],
};

/** A statement that a mutation has deleted is undefined, so that the others stay in their files. */
export function filesOf({ schema, jobs, sources, layout }) {
  const files = {};
  [schema, jobs].forEach((statements, phase) => {
    let script = -1;
    for (const statement of statements) {
      const text = statement === undefined ? "" : textOf(statement);
      if (!text.startsWith(" ")) script++;
      const path = LAYOUTS[layout][phase](script);
      if (text.trim() !== "") files[path] = `${files[path] ?? ""}${text.trim()};\n`;
    }
  });
  if (layout === "a runner")
    files["run.sql"] = Object.keys(files)
      .map((path) => `\\i ${path}\n`)
      .join("");
  return { ...files, "lineage.yaml": `dialect: postgres\nsources: [${sources.join(", ")}]\n` };
}
