// Random pipelines for PostgreSQL, and one fault to put in each. Every choice follows from the seed.

export const FAULTS = ["none", "repeats", "fan-out", "lost rows", "stale"];

function randomFrom(seed) {
  let state = seed;
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    const mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    const more = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((more ^ (more >>> 14)) >>> 0) / 2 ** 32;
  };
  const between = (least, most) => least + Math.floor(next() * (most - least + 1));
  return { between, chance: (share) => next() < share, pick: (items) => items[between(0, items.length - 1)] };
}

/** `steps` is the SQL as it is both scanned and run. The figure is the `value` of the last. */
export function generate(seed) {
  const random = randomFrom(seed);
  const { between, chance, pick } = random;
  const [source, key] = pick([
    ["raw_payments", "payment_id"],
    ["orders", "order_id"],
    ["raw_payments", "charge_id"],
    ["ledger", "entry_no"],
    ["desktop_sales", "id"],
  ]);
  const hasRowId = key !== "id" && chance(0.4);
  const columns = [key, "customer_id", "status", "happened_at", "loaded_at"];
  const stored = [...columns, "cents"];
  const row = (id) =>
    `(${id}, ${between(1, 8)}, '${pick(["ok", "ok", "ok", "failed", "open"])}', '2026-0${between(5, 9)}-${between(10, 28)} 09:00', '2026-10-01 ${between(10, 20)}:${between(10, 59)}', ${between(-300, 20_000)})`;
  const table = (name, first, count) => `
    CREATE TABLE ${name} (${hasRowId ? "id serial, " : ""}${key} int, customer_id int, status text, happened_at timestamp, loaded_at timestamp, cents int);
    INSERT INTO ${name} (${stored}) VALUES ${Array.from({ length: count }, (_, at) => row(first + at))};`;
  const resend = (where, cents = "cents") =>
    `INSERT INTO ${source} (${stored}) SELECT ${columns.slice(0, -1)}, loaded_at + interval '1 day', ${cents} FROM ${source} WHERE ${where};`;
  const some = (column) => `${column} % ${between(3, 7)} = ${between(0, 2)}`;
  const deduplicates = chance(0.45);
  const sources = `${table(source, 1, between(20, 60))} ${table("legacy_rows", 1001, between(8, 20))}
    CREATE TABLE customers AS SELECT n AS id, (ARRAY['EU', 'US', 'UK'])[1 + n % 3] AS region FROM generate_series(1, 9) n;
    CREATE TABLE refunds AS SELECT n AS refund_id, n * 3 AS paid_id, n * 11 AS refunded FROM generate_series(1, 6) n;
    CREATE FUNCTION is_counted(status text) RETURNS boolean LANGUAGE sql AS $$ SELECT status <> 'failed' $$;
    ${deduplicates && chance(0.85) ? resend(some(key), chance(0.3) ? "cents + 7" : "cents") : ""}`;

  /** Each takes what it reads and that one's columns, and gives its SELECT with the columns that change. */
  const kinds = {
    copy: ({ from, value, rest }) => ({
      sql: pick([`SELECT * FROM ${from}`, `SELECT ${value}, ${rest} FROM ${from}`]),
    }),
    filter: ({ from, value, rest }) => {
      const tests = [
        `${value} > 20`,
        "customer_id <> 3",
        "customer_id NOT IN (2, 5)",
        `customer_id < 7 OR ${value} < 0`,
      ];
      tests.push(
        "customer_id IN (SELECT id FROM customers WHERE region <> 'UK')",
        "EXISTS (SELECT 1 FROM customers c WHERE c.id = t.customer_id AND c.region <> 'US')",
      );
      if (rest.includes("status"))
        tests.push(
          "status = 'ok'",
          "lower(status) NOT LIKE 'fail%' AND happened_at >= DATE '2026-06-01'",
          "happened_at::date BETWEEN '2026-05-15' AND '2026-09-20'",
          `NOT EXISTS (SELECT 1 FROM refunds r WHERE r.paid_id = t.${key})`,
          // The last cannot be worked out, and must cost the verdict on a table.
          pick(["extract(month FROM happened_at) <> 7", "is_counted(status)"]),
        );
      return { sql: `SELECT * FROM ${from} t WHERE ${pick(tests)}` };
    },
    join: ({ from, value, rest }) => {
      const own = [value, ...rest.filter((name) => name !== "region")].map((name) => `t.${name}`);
      const lookup = chance(0.3) ? "dim_customers" : "customers";
      const side = pick(["LEFT JOIN", "JOIN", "JOIN", ","]);
      const [first, second] =
        side !== "LEFT JOIN" && chance(0.3) ? [`${lookup} c`, `${from} t`] : [`${from} t`, `${lookup} c`];
      const sql = `SELECT ${own}, c.region FROM ${first} ${side} ${second} ${side === "," ? "WHERE" : "ON"} c.id = t.customer_id`;
      return { sql, rest: [...new Set([...rest, "region"])], joins: lookup, drops: side !== "LEFT JOIN" };
    },
    refunds: ({ from }) => ({
      sql: `SELECT t.* FROM ${from} t LEFT JOIN refunds r ON r.paid_id = t.${key}`,
      joins: "refunds",
    }),
    rescale: ({ from, value, rest }) => {
      const scaled = pick([
        "# / 100.0",
        "round(# / 100.0, 2)",
        "# * 1.19",
        "coalesce(#, 0)::numeric(12, 2)",
        "-#",
        "# + 5",
      ]);
      const sql = pick([scaled, scaled, "CASE WHEN customer_id = 1 THEN 0 ELSE # END"]).replace("#", value);
      return { sql: `SELECT ${sql} AS amount, ${rest} FROM ${from}`, value: "amount" };
    },
    halves: ({ from }) => ({
      sql: `SELECT * FROM ${from} WHERE customer_id <= 4 UNION ALL SELECT * FROM ${from} WHERE customer_id > 4`,
    }),
    union: ({ from, value, rest }) => {
      const others = rest.map((name) => (name === "region" ? "'EU'" : name === "id" && hasRowId ? "id + 5000" : name));
      return { sql: `SELECT ${value}, ${rest} FROM ${from} UNION ALL SELECT cents, ${others} FROM legacy_rows` };
    },
    deduplicate: ({ from, value, rest }) => {
      const kept = rest.filter((name) => name !== "loaded_at");
      const form = pick([
        (by) =>
          `SELECT ${value}, ${kept} FROM (SELECT *, row_number() OVER (PARTITION BY ${by} ORDER BY loaded_at DESC) AS n FROM ${from} t) r WHERE n = 1`,
        (by) => `SELECT DISTINCT ON (${by}) ${value}, ${kept} FROM ${from} t ORDER BY ${by}, loaded_at DESC`,
        (by) =>
          `SELECT max(${value}) AS ${value}, ${kept.map((name) => (name === key ? key : `min(${name}) AS ${name}`))} FROM ${from} t GROUP BY ${by}`,
      ]);
      return { sql: form(key), broken: form(`${key}, loaded_at`), rest: kept };
    },
    group: ({ from, value }) => {
      const total = pick([`sum(${value})`, `sum(${value})`, `sum(${value}) / 100.0`, "count(*)"]);
      const sql = `SELECT date_trunc('month', happened_at)::date AS month, customer_id, ${total} AS total FROM ${from} GROUP BY 1, 2`;
      return { sql, value: "total", rest: ["month", "customer_id"] };
    },
  };
  const ofRows = ["copy", "filter", "filter", "join", "join", "rescale", "halves"];
  const order = Array.from({ length: between(1, 4) }, () => pick([...ofRows, "refunds"]));
  if (chance(0.2)) order.splice(between(0, order.length), 0, "union");
  if (deduplicates) order.splice(between(0, 1), 0, "deduplicate");
  if (chance(0.6)) order.push("group", ...(chance(0.3) ? [pick(ofRows)] : []));

  const steps = [];
  let shape = { from: source, value: "cents", rest: hasRowId ? ["id", ...columns] : columns };
  let earlier = [];
  for (const [at, kind] of order.entries()) {
    const { value = shape.value, rest = shape.rest, ...part } = kinds[kind](shape);
    const isInner = at < order.length - 1 && chance(0.25);
    const name = isInner ? `inner_${at}` : `${pick(["stg", "int", "latest", "mart"])}_${kind}_${at}`;
    shape = { from: name, value, rest };
    earlier.push({ name, ...part });
    if (isInner) continue;
    steps.push(stepOf(name, earlier, pick(["TABLE", "TABLE", "TABLE", "VIEW", "VIEW", "INSERT", "TEMP"]), value));
    earlier = [];
  }
  if (steps.some(({ joins }) => joins.includes("dim_customers")))
    steps.unshift(
      stepOf("dim_customers", [{ sql: "SELECT id, upper(region) AS region FROM customers" }], "TABLE", "id"),
    );

  const faults = faultsFor(steps, { source, key, stored, deduplicates, resend, some, row }, random);
  const kind = pick(FAULTS.filter((one) => faults[one].length > 0));
  return { source, sources, steps, fault: { kind, ...pick(faults[kind]) } };
}

/** All the `parts` but the last are CTEs, or temporary tables. */
function stepOf(name, parts, form, value) {
  const text = (field) => {
    const queries = parts.map((part) => ({ name: part.name, sql: part[field] ?? part.sql }));
    const { sql } = queries.pop();
    if (form === "TEMP")
      return `${queries.map((one) => `CREATE TEMP TABLE ${one.name} AS ${one.sql};\n`).join("")}CREATE TABLE ${name} AS ${sql};
        ${queries.map((one) => `DROP TABLE ${one.name};`).join(" ")}`;
    const query = queries.length > 0 ? `WITH ${queries.map((one) => `${one.name} AS (${one.sql})`)} ${sql}` : sql;
    if (form !== "INSERT") return `CREATE ${form} ${name} AS ${query};`;
    return `CREATE TABLE ${name} AS ${query} WITH NO DATA;\nTRUNCATE ${name};\nINSERT INTO ${name} ${query};`;
  };
  return {
    name,
    value,
    isTable: form !== "VIEW",
    sql: text("sql"),
    broken: parts.some(({ broken }) => broken) ? text("broken") : undefined,
    joins: parts.flatMap(({ joins = [] }) => joins),
    drops: parts.some(({ drops }) => drops),
  };
}

/**
 * A fault runs SQL `before` the build, or `after` the step `at`, or has that step's SQL `broken`, or leaves that step
 * out of a rebuild after the sources `change`. `blamed` are the datasets that an answer may name.
 */
function faultsFor(steps, { source, key, stored, deduplicates, resend, some, row }, { between, pick }) {
  const tables = steps.flatMap((step, at) => (step.isTable ? { ...step, at } : []));
  const own = steps.filter(({ name }) => name !== "dim_customers");
  const joining = (...names) =>
    own.filter(({ joins }) => joins.some((one) => names.includes(one))).map(({ name }) => name);
  const rowsOf = (name) => `ctid IN (SELECT ctid FROM ${name} ORDER BY md5(ctid::text) LIMIT ${between(1, 4)})`;
  const toCustomers = joining("customers", "dim_customers");
  const filtering = own.filter(({ sql }) => /\(SELECT (?:id|1) FROM customers/.test(sql)).map(({ name }) => name);
  return {
    none: [{ blamed: [] }],
    repeats: [
      { before: `INSERT INTO ${source} (${stored}) SELECT ${stored} FROM ${source};`, blamed: [source, own[0].name] },
      ...(deduplicates ? [] : [{ before: resend(some(key)), blamed: [source, own[0].name] }]),
      ...steps.flatMap(({ name, broken }, at) => (broken ? { at, broken, blamed: [name] } : [])),
      ...tables.map(({ name, at }) => ({
        at,
        after: `INSERT INTO ${name} SELECT * FROM ${name} WHERE ${pick(["true", rowsOf(name)])};`,
        blamed: [name],
      })),
    ],
    "fan-out": [
      toCustomers.length > 0 && {
        before: `INSERT INTO customers SELECT id, ${pick(["region", "'CA'"])} FROM customers WHERE ${some("id")};`,
        blamed: [...toCustomers, "customers"],
      },
      joining("refunds").length > 0 && {
        before: `INSERT INTO refunds SELECT refund_id + 100, paid_id, 5 FROM refunds WHERE ${some("refund_id")};`,
        blamed: joining("refunds"),
      },
    ].filter(Boolean),
    "lost rows": [
      ...tables.map(({ name, at }) => ({ at, after: `DELETE FROM ${name} WHERE ${rowsOf(name)};`, blamed: [name] })),
      ...(own.some(({ drops }) => drops) || filtering.length > 0
        ? [{ before: `DELETE FROM customers WHERE id = ${between(1, 8)};`, blamed: [...toCustomers, ...filtering] }]
        : []),
    ],
    stale: tables
      .filter(({ name }) => name !== "dim_customers")
      .map(({ name, at }) => ({
        at,
        change: pick([
          `INSERT INTO ${source} (${stored}) VALUES ${[501, 502, 503].map(row)};`,
          `DELETE FROM ${source} WHERE ${some(key)};`,
          `UPDATE ${source} SET cents = cents + 100 WHERE ${some(key)};`,
          `UPDATE ${source} SET status = 'failed', customer_id = 3 WHERE ${some(key)};`,
        ]),
        blamed: [name],
      })),
  };
}
