import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { snowflakeLog } from "../support/logs.ts";
import { kindsOf, nameOf, project, scanned, scannedCopy } from "../support/project.ts";

describe("impact", () => {
  const SQL = `CREATE TABLE raw.t (id int, x int);
    CREATE VIEW one AS SELECT * FROM raw.t;
    CREATE VIEW two AS WITH c AS (SELECT * FROM one) SELECT * FROM c;
    CREATE VIEW named AS SELECT x * 2 AS y FROM two;
    CREATE VIEW below AS SELECT y FROM named;
    CREATE VIEW chosen AS SELECT id FROM one WHERE x > 0;
    CREATE VIEW apart AS SELECT id FROM one;
    CREATE TABLE copy (a int, b int); INSERT INTO copy SELECT * FROM raw.t;
    INSERT INTO raw.t (id, x) VALUES (1, 2);`;

  test("tells what names a column, through stars, from what only changes", async () => {
    const { breaks, values, rows, counts } = (await scanned({ "q.sql": SQL })).ask((graph) => graph.impact("raw.t.x"));
    expect(breaks.map(({ step, how, through }) => `${step.writes} ${how} ${through}`.trim()).sort()).toEqual([
      "chosen reads one",
      "copy position",
      "named reads one,two",
      "raw.t writes",
    ]);
    expect(values.map(nameOf).sort()).toEqual(["below.y", "copy.b", "named.y", "one.x", "two.x"]);
    expect([rows, counts]).toEqual([["chosen"], { table: 1, view: 5 }]);
  });

  test("warns declared owners, CODEOWNERS and the log's users, and counts dashboards", async () => {
    const made = await scanned({
      "lineage.yaml": "datasets: { m.b: { owner: finance } }",
      CODEOWNERS: "* @all\nsql/* @shallow\nsql/deep/ @deep # the marts",
      "sql/deep/b.sql": "CREATE TABLE m.b AS SELECT x FROM m.a;",
      "h.csv": snowflakeLog([
        { sql: "-- Metabase:: dashboardID: 3\nSELECT x FROM m.b", user: "BI" },
        { sql: "SELECT x FROM m.a", user: "ANA" },
      ]),
    });
    await made.import(["h.csv"]);
    const { owners, counts, selections } = JSON.parse((await made.run("impact", "a.x", "--json")).stdout);
    expect(owners.map(({ name, from }) => `${from} ${name}`)).toEqual([
      "declared finance",
      "codeowners @deep",
      "logs BI",
      "logs ANA",
    ]);
    expect([counts, selections[0].users]).toEqual([{ table: 1, dashboard: 1 }, ["ANA"]]);
  });

  test("the statements that it says would break are those that do", async () => {
    const view = fc.record({
      from: fc.nat(),
      list: fc.constantFrom("*", "id", "x", "id, x AS z", "*, 1 AS one"),
      where: fc.constantFrom("", "WHERE id > 0"),
    });
    await fc.assert(
      fc.asyncProperty(fc.array(view, { minLength: 1, maxLength: 6 }), async (views) => {
        const files = Object.fromEntries(
          views.map(({ from, list, where }, at) => [
            `v${at + 1}.sql`,
            `CREATE VIEW v${at + 1} AS SELECT ${list} FROM v${from % (at + 1)} ${where}`,
          ]),
        );
        const made = await scanned({ ...files, "v0.sql": "CREATE TABLE v0 (id int, x int)" });
        fc.pre(!kindsOf(made.gaps()).includes("missing-column"));
        const said = made.ask((graph) => graph.impact("v0.x").breaks.map(({ step }) => step.file));
        await made.write({ "v0.sql": "CREATE TABLE v0 (id int, renamed int)" }).scan();
        expect(
          made
            .gaps()
            .filter(({ kind }) => kind === "missing-column")
            .map(({ file }) => file)
            .sort(),
        ).toEqual(said.sort());
      }),
      { seed: 5, numRuns: 25 },
    );
  });
});

describe("unused", () => {
  const TABLES = {
    "lineage.yaml": "sources: [raw.t]",
    "q.sql": "CREATE TABLE m.idle AS SELECT x FROM raw.t; CREATE TABLE m.read AS SELECT x, y FROM raw.t;",
  };
  async function withNights(nights, files = {}) {
    const made = await scanned({ ...TABLES, ...files });
    for (const night of nights)
      await made.write({ [`${night}.csv`]: snowflakeLog(["SELECT x FROM m.read"], night) }).import([`${night}.csv`]);
    return made;
  }
  const ask = (made, options) =>
    made.ask((graph) => graph.unused({ days: 3, until: new Date("2026-12-04T12:00Z"), ...options }));

  test("is safe only where the logs cover the period", async () => {
    expect(ask(await withNights([0, 1, 2, 3])).unused).toMatchObject([{ dataset: "m.idle", safeToDrop: true }]);
    expect(ask(await withNights([0, 3])).unused).toMatchObject([
      { safeToDrop: false, reasons: ["the logs do not cover 2026-12-01 to 2026-12-04"] },
    ]);
    expect((await (await withNights([])).run("unused")).stdout).toMatch(
      /do not drop on this alone \(2\)\nBecause no query history/,
    );
  });

  test("a read before the period does not count, and --columns finds what no read names", async () => {
    const made = await withNights([0, 1, 2, 3]);
    expect(ask(made, { columns: true }).unused.map(({ column }) => column)).toEqual(
      expect.arrayContaining([null, "y"]),
    );
    expect(ask(made, { until: new Date("2027-03-01") }).unused).toContainEqual(
      expect.objectContaining({ lastRead: "2026-12-04T02:00:00.000Z", safeToDrop: false }),
    );
  });

  test("a table named only in an unreadable statement is not called unused", async () => {
    const made = await withNights([0, 1, 2, 3], { "odd.sql": "FROBNICATE m.idle INTO somewhere;" });
    const { unused, cannotTell } = JSON.parse(
      (await made.run("unused", "--days", "3", "--as-of", "2026-12-04", "--json")).stdout,
    );
    expect([unused, cannotTell]).toMatchObject([
      [],
      [{ dataset: "m.idle", safeToDrop: false, reasons: ["unparsed touches it"] }],
    ]);
  });

  test("SQL that could name any table makes nothing safe", async () => {
    const made = await withNights([0, 1, 2, 3], { "odd.sql": "EXECUTE IMMEDIATE :text;" });
    expect(ask(made).unused).toMatchObject([{ safeToDrop: false, reasons: ["1 gap could involve any table"] }]);
  });
});

test("sensitive tells copies from hashes and aggregates, and says where values leave", async () => {
  const made = await scanned({
    "lineage.yaml": "sources: [m]\ndatasets: { m: { columns: { email: { tags: [pii] } } } }",
    "q.sql": `CREATE TABLE a AS SELECT email, lower(email) AS tidy, md5(lower(email)) AS hashed, md5(email) || email AS both,
        count(email) AS counted, max(email) AS last, CASE WHEN email = '' THEN 1 END AS steered FROM m;
      CREATE TEMP TABLE w AS SELECT sha256(email) AS h FROM m; CREATE TABLE b AS SELECT h FROM w;
      CREATE TABLE c AS SELECT hashed FROM a UNION ALL SELECT email FROM a;
      COPY (SELECT tidy FROM a) TO 'out.csv';`,
  });
  const { trails, complete } = made.ask((graph) => graph.sensitive());
  expect(Object.fromEntries(trails[0].sightings.map((seen) => [nameOf(seen), seen.form]))).toEqual({
    "a.email": "copy",
    "a.tidy": "transformed",
    "a.hashed": "hashed",
    "a.both": "transformed",
    "a.counted": "aggregated",
    "a.last": "transformed",
    "b.h": "hashed",
    "c.hashed": "copy",
    "out.csv.tidy": "transformed",
  });
  expect(complete).toBe(false);
  expect((await made.run("sensitive")).stdout).toMatch(
    /out.csv.tidy leaves the warehouse \(file\).*\n +m.email → a.tidy → out.csv.tidy/,
  );
  expect((await made.run("sensitive", "--tag", "pi")).stderr).toContain("Did you mean pii?");
});

test("routes puts the two revenues first, and leaves keys and dates for those who ask", async () => {
  const example = await scannedCopy("queries");
  const { forks, more } = example.ask((graph) => graph.routes());
  expect(forks[0].name).toBe("revenue");
  expect(forks[0].routes.map(({ datasets }) => datasets[0])).toEqual(
    expect.arrayContaining(["marts.monthly_revenue", "marts.sales_revenue"]),
  );
  expect([forks.some(({ name }) => name.endsWith("_id")), more > 0]).toEqual([false, true]);
  expect((await example.run("routes", "account_id")).stdout).toContain("account_id has 3 routes");
});

test("routes says where two routes part", async () => {
  const made = await scanned({
    "q.sql": `CREATE TABLE s AS SELECT price * 2 AS gross FROM raw.o; CREATE TABLE a AS SELECT sum(gross) AS revenue FROM s;
      CREATE TABLE b AS SELECT sum(s.gross - r.refund) AS revenue FROM s, raw.r; CREATE TABLE same AS SELECT revenue FROM a;`,
  });
  const [{ routes, partAt }] = made.ask((graph) => graph.routes("revenue").forks);
  expect([routes.map(({ datasets }) => datasets), partAt.map(nameOf)]).toEqual([[["a", "same"], ["b"]], ["s.gross"]]);
});

test("coverage maps the shop, and says why a column is not mapped", async () => {
  expect((await scannedCopy("fixtures/shop")).ask((graph) => graph.coverage("fact_orders"))).toMatchObject({
    total: 7,
    percent: 100,
  });
  const made = await scanned({
    "q.sql": `CREATE TABLE t (copied int, summed int, fixed int, forgotten int); INSERT INTO t (copied, summed, fixed) SELECT a, sum(b), 1 FROM r;
      CREATE TABLE guess AS SELECT a FROM p, q; CREATE TABLE open AS SELECT * FROM r;`,
  });
  const { columns, percent } = made.ask((graph) => graph.coverage());
  expect(Object.fromEntries(columns.map((column) => [nameOf(column), column.reason ?? column.status]))).toEqual({
    "t.copied": "copied",
    "t.summed": "calculated",
    "t.fixed": "constant",
    "t.forgotten": "no step writes it",
    "guess.a": "its source is uncertain",
    "open.*": "its columns are not all known",
  });
  expect(percent).toBe(50);
});

test.each(["gaps", "impact r", "unused", "sensitive", "routes", "coverage", "check"])(
  "%s has JSON, and Markdown in which names stay text",
  async (command) => {
    const made = project({ "q.sql": 'CREATE TABLE "<b>`x`</b> @all" AS SELECT "[a](b)" FROM r, "<img> @all";' });
    await made.run("scan");
    expect(JSON.parse((await made.run(...command.split(" "), "--json")).stdout).evidence.files).toBe(1);
    const { stdout } = await made.run(...command.split(" "), "--format", "markdown");
    expect(stdout).toContain("Evidence: 1 file, no query history");
    expect(stdout.replace(/(`+).*?\1(?!`)|\\./g, "")).not.toMatch(/<|@all|\]\(/);
  },
);
