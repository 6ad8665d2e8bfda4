import { describe, expect, test } from "vitest";
import { csv } from "../support/logs.ts";
import { project, scanned } from "../support/project.ts";

const DAYS = 20;
const EVERY_DAY = [...Array(DAYS + 1).keys()];
const dateOf = (day) => new Date(Date.UTC(2026, 11, 1 + day)).toISOString().slice(0, 10);
const UNTIL = new Date(`${dateOf(DAYS)}T12:00Z`);
const SCHEMA = "CREATE TABLE raw.members (id int, email text); CREATE TABLE ops.idle (id int, email text);";
const READ = "statement: select email from raw.members";
const WRITE = "statement: update raw.members set email = 'a' where id = 9";

/** `messages` gives each day's. */
function log(messages, { days = EVERY_DAY, database = "dw" } = {}) {
  const line = (day) => (message, at) =>
    `${dateOf(day)} 02:00:${String(at).padStart(2, "0")}.000 UTC [${day + 1}] app@${database} LOG:  ${message}\n`;
  return days.flatMap((day) => messages(day).map(line(day))).join("");
}

async function verdict(logs, files = {}) {
  const made = await scanned({ "lineage.yaml": "dialect: postgres", "schema.sql": SCHEMA, ...files });
  const named = Object.fromEntries([logs].flat().map((text, at) => [`${at}.log`, text]));
  await made.write(named).import(Object.keys(named));
  const answer = made.ask((graph) => graph.unused({ days: DAYS, until: UNTIL }));
  const idle = [...answer.unused, ...answer.cannotTell].find(({ dataset }) => dataset.endsWith("idle"));
  return {
    made,
    answer,
    ...idle,
    why: idle.failed.map(({ condition, reason }) => `${condition}: ${reason}`).join("\n"),
  };
}

function slowLog(seconds, extra = "") {
  const entry = (day) =>
    `# User@Host: app[app] @ localhost []  Id: 7\n# Query_time: ${seconds}  Lock_time: 0${extra}\nSET timestamp=${Date.parse(dateOf(day)) / 1000 + 7200};\nselect email from raw.members;\n`;
  return EVERY_DAY.map(entry).join("");
}

function table(rows, dayOfRow) {
  const row = (_, at) => ({ query_text: "select email from raw.members", start_time: `${dateOf(dayOfRow(at))} 02:00` });
  return csv(Array.from({ length: rows }, row));
}

describe("whole logs earn it", () => {
  test.each([
    ["every statement", log(() => [READ, WRITE])],
    ["every statement, with its duration", log(() => [`duration: 0.2 ms  ${WRITE}`, `duration: 900 ms  ${READ}`])],
    ["a few days with no fast statement", log((day) => [`duration: ${day % 5 ? 30 : 0.2} ms  ${READ}`])],
    [
      "one file a day, and no SELECT at weekends",
      EVERY_DAY.map((day) => log(() => [day % 7 > 4 ? WRITE : READ], { days: [day] })),
    ],
    ["a slow log beside a whole one", [log(() => [READ]), log(() => [`duration: 900 ms  ${READ}`])]],
    ["a slow log with no threshold", slowLog("0.000120")],
    ["a round number of rows, in order", table(100, (at) => Math.floor((at * (DAYS + 1)) / 100))],
    ["a load of its own", log(() => [READ, "statement: insert into ops.idle select id, email from raw.members"])],
    ["reads of the catalog", log(() => [READ, "statement: select relname from pg_catalog.pg_class"])],
  ])("%s", async (_, logs) => {
    expect(await verdict(logs)).toMatchObject({ safeToDrop: true, why: "" });
  });
});

describe("logs that may leave a read out do not", () => {
  const commits = ["duration: 0.1 ms  statement: COMMIT", `duration: 0.3 ms  ${READ}`];
  test.each([
    ["slow statements", log(() => [`duration: 5231.1 ms  ${READ}`]), /only slow statements/],
    ["all writes, and slow reads", log(() => [WRITE, `duration: 250 ms  ${READ}`]), /only slow statements/],
    ["MySQL's slow log", slowLog("2.5"), /only slow statements/],
    ["writes", log(() => [WRITE]), /may record only writes/],
    ["DDL", log(() => ["statement: alter table raw.members add column x int"]), /may record only writes/],
    ["a setting that was changed", log((day) => [day < 5 ? READ : WRITE]), /only writes\n.*2026-12-05 to 2026-12-21/],
    ["a hole inside one file", log(() => [READ], { days: [0, DAYS] }), /do not cover 2026-12-01 to 2026-12-21/],
    ["one missing day", log((day) => (day === 9 ? [] : [READ])), /do not cover 2026-12-09 to 2026-12-11/],
    [
      "days with only server messages",
      log((day) => [day === 9 ? "connection authorized: user=app" : READ]),
      /not cover/,
    ],
    ["a hole that a log of writes spans", [log((day) => (day === 9 ? [] : [READ])), log(() => [WRITE])], /only writes/],
    ["COMMITs with no BEGIN", log(() => commits), /only a sample/],
    ["a rate limit", slowLog("0.000120", "\n# Log_slow_rate_type: query  Log_slow_rate_limit: 100"), /only a sample/],
    ["a row limit, in no order", table(100, (at) => (at * 8) % (DAYS + 1)), /only a sample/],
  ])("%s", async (_, logs, why) => {
    const found = await verdict(logs);
    expect(found.why).toMatch(why);
    expect([found.safeToDrop, found.failed[0].condition]).toEqual([false, "whole-logs"]);
  });

  test("another server's", async () => {
    const own = log(() => ["statement: select id from crm.raw.leads"], { days: [DAYS], database: "crm" });
    const files = {
      "schema.sql": `${SCHEMA.replace("ops.idle", "crm.ops.idle")} CREATE TABLE crm.raw.leads (id int);`,
    };
    expect((await verdict([log(() => [READ]), own], files)).why).toMatch(/the logs of crm do not cover/);
  });

  test("the answer says how to get the proof", async () => {
    const { made } = await verdict(log(() => [`duration: 5231.1 ms  ${READ}`]));
    expect((await made.run("unused", "--days", "20", "--as-of", dateOf(DAYS))).stdout).toMatch(
      /do not drop on this alone.*\nBecause 0.log seems to hold only slow statements[\s\S]*To get the proof[\s\S]*log_statement/,
    );
  });
});

describe("what may be a view over it", () => {
  const KPIS = "statement: select day from reporting.kpis";
  test.each([
    ["is selected", [KPIS], {}],
    ["feeds a logged load", ["statement: insert into raw.members select 1, day from reporting.kpis"], {}],
    [
      "is under a known view",
      ["statement: select day from v"],
      { "v.sql": "CREATE VIEW v AS SELECT day FROM reporting.kpis" },
    ],
  ])("%s", async (_, messages, files) => {
    const { why, answer } = await verdict(
      log(() => [READ, ...messages]),
      files,
    );
    expect(why).toMatch(/^known-definitions: \S*reporting.kpis was queried with no known definition/);
    expect(answer.complete).toBe(false);
  });

  test("is listed under sources, and only ever selected", async () => {
    const { why } = await verdict(
      log(() => [READ, KPIS]),
      { "lineage.yaml": "sources: [reporting.kpis]" },
    );
    expect(why).toMatch(/^known-definitions: \S*reporting.kpis/);
  });

  test.each([
    ["is defined", { "v.sql": "CREATE VIEW reporting.kpis AS SELECT id AS day FROM raw.members" }],
    [
      "is a source that a table is built from",
      { "lineage.yaml": "sources: [reporting.kpis]", "t.sql": "CREATE TABLE t AS SELECT day FROM reporting.kpis" },
    ],
  ])("is no doubt where it %s", async (_, files) => {
    expect(
      (
        await verdict(
          log(() => [READ, KPIS]),
          files,
        )
      ).why,
    ).toBe("");
  });
});

test.each([
  "select ops.tax(email) from raw.members",
  "select ops.tax('a')",
  "select * from ops.rates()",
  "call ops.night()",
])("a routine that is older than the log may read it: %s", async (sql) => {
  const { why, answer } = await verdict(log(() => [READ, `statement: ${sql}`]));
  expect(why).toMatch(/known-definitions: ops.\w+ was called with no known definition/);
  expect(answer.complete).toBe(false);
});

test("whoever accepts a routine's gap says that it reads no table", async () => {
  const files = { "lineage.yaml": "accept: [{ kind: opaque-call, reason: It only multiplies }]" };
  const logs = log(() => [READ, "statement: select ops.tax(email) from raw.members"]);
  expect((await verdict(logs, files)).why).toBe("");
});

test.each([
  ["job.py", 'run("select email from ops.idle")'],
  ["dag.yml", "table: ops.idle"],
])("a mention in %s fails it", async (file, text) => {
  expect(
    (
      await verdict(
        log(() => [READ]),
        { [file]: text },
      )
    ).why,
  ).toMatch(/^no-gap: /);
});

describe("a writer that would take something else down", () => {
  test.each([
    ["a program", "insert into ops.idle (id) values ($1)", /a program wrote to it/],
    [
      "a statement with two targets",
      "with gone as (delete from raw.members returning id) insert into ops.idle (id) select id from gone",
      /also writes \S*raw.members/,
    ],
  ])("%s", async (_, sql, why) => {
    expect((await verdict(log(() => [READ, `statement: ${sql}`]))).why).toMatch(why);
  });

  const viaFunction = (
    body,
  ) => `CREATE FUNCTION ops.audit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN ${body}; RETURN new; END $$;
    CREATE TRIGGER watch AFTER UPDATE ON raw.members FOR EACH ROW EXECUTE FUNCTION ops.audit();`;
  test.each([
    ["trigger", viaFunction("INSERT INTO ops.idle (id, email) VALUES (new.id, old.email)")],
    ["trigger", viaFunction("INSERT INTO ops.idle (id) VALUES (1)")],
    ["trigger", viaFunction("DELETE FROM ops.idle")],
    ["trigger", "CREATE TRIGGER watch AFTER UPDATE ON raw.members BEGIN INSERT INTO ops.idle (id) VALUES (1); END;"],
    ["rule", "CREATE RULE watch AS ON UPDATE TO raw.members DO ALSO INSERT INTO ops.idle (id) VALUES (old.id);"],
  ])("a %s: %s", async (kind, sql) => {
    const { why, made } = await verdict(
      log(() => [READ, WRITE]),
      { "t.sql": sql },
    );
    expect(why).toMatch(new RegExp(`^no-dependent: a ${kind} on \\S*raw.members writes it`));
    expect((await made.run("impact", "idle")).stdout).toMatch(
      new RegExp(`The ${kind} watch on \\S*raw.members writes \\S*ops.idle`),
    );
  });

  test("a procedure", async () => {
    const files = { "p.sql": "CREATE PROCEDURE ops.night() LANGUAGE sql AS $$ TRUNCATE ops.idle $$;" };
    expect(
      (
        await verdict(
          log(() => [READ]),
          files,
        )
      ).why,
    ).toMatch(/^no-dependent: ops.night writes it/);
  });
});

describe("each line of a log is accounted for", () => {
  async function importOf(text) {
    const made = project({ "a.log": text });
    const { logs } = await made.import(["a.log"]);
    return { made, lines: logs[0].lines };
  }

  test("PostgreSQL", async () => {
    const messages = [
      READ,
      "duration: 0.4 ms",
      "statement: SET timezone = 'UTC'",
      "checkpoint starting: time",
      "statement: FROBNICATE raw.members",
      'AUDIT: SESSION,1,1,READ,SELECT,,,"table ops.idle",<not logged>',
      "Anweisung: SELECT id FROM ops.idle",
    ];
    const { made, lines } = await importOf(log(() => messages, { days: [0] }));
    expect(lines).toEqual({
      used: 1,
      passedOver: { "parts of another entry": 1, "moving no data": 1, "server messages": 1 },
      gaps: 3,
    });
    expect(made.gaps().map(({ cause }) => cause.type)).toContain("broken-rows");
  });

  test("colours are no part of a line", async () => {
    const [prefix, sql] = log(() => [READ], { days: [0] }).split("LOG");
    const { made, lines } = await importOf(`\x1b[32m${prefix}\x1b[1mLOG${sql.trim()}\x1b[0m\n`);
    expect([lines, made.names()]).toEqual([{ used: 1, passedOver: {}, gaps: 0 }, ["dw.raw.members"]]);
  });

  test("MySQL, and the summary", async () => {
    const entries = ["Connect\tetl@localhost on dw", "Query\tSELECT a\nFROM t", "Ping\t\nnot a line of this log"];
    const text = entries.map((entry) => `2026-03-02T01:00:00.000100Z    7 ${entry}\n`).join("");
    const { stdout } = await project({ "a.log": text }).run("import", "a.log");
    expect(stdout).toMatch(/Lines +2 used, 1 passed over \(commands that run no SQL: 1\), 1 gap\n/);
  });
});

describe("what needs a table without reading it", () => {
  const daily = (sql) => log(() => [READ, `statement: ${sql}`]);
  const OWNED = "CREATE SEQUENCE IF NOT EXISTS ops.numbers OWNED BY ops.idle.id;";

  test.each([
    ["lock table ops.idle in share mode", "", /a command depends on it \(0.log:2\)/],
    ["begin; lock raw.members, only idle nowait; commit", "", /a command/],
    ["do $$ begin lock table ops.idle; end $$", "", /a command/],
    ["explain insert into ops.idle values (1)", "", /a command/],
    ["select attname from pg_attribute where attrelid = 'ops.idle'::regclass", "", /a command/],
    ["select json_populate_record(null::ops.idle, '{}')", "", /a type/],
    ["select nextval('ops.numbers')", OWNED, /a use of its sequence/],
    ["insert into raw.members (id) values (nextval('ops.idle_id_seq'::regclass))", "", /a use of its sequence/],
    ["create publication p for all tables", "", /a publication/],
  ])("logged: %s", async (sql, more, why) => {
    expect((await verdict(daily(sql), { "more.sql": more })).why).toMatch(why);
  });

  test.each([
    ["CREATE TABLE ops.other (r ops.idle);", /a type/],
    ["ALTER TABLE raw.members ADD COLUMN earlier idle[];", /a type/],
    ["CREATE TYPE ops.pair AS (n int, r ops.idle);", /a type/],
    ["CREATE DOMAIN ops.one AS ops.idle;", /a type/],
    ["CREATE PROCEDURE p() LANGUAGE plpgsql AS $$ DECLARE r ops.idle; BEGIN NULL; END $$;", /a type/],
    ["CREATE PROCEDURE p() LANGUAGE plpgsql AS $$ BEGIN LOCK ops.idle; END $$;", /a command/],
    [`${OWNED} CREATE TABLE ops.other (id int DEFAULT nextval('ops.numbers'));`, /a use of its sequence/],
    ["CREATE PUBLICATION p FOR TABLES IN SCHEMA raw, ops;", /a publication/],
    ["CREATE PUBLICATION p; ALTER PUBLICATION p ADD TABLES IN SCHEMA ops;", /a publication/],
    ["CREATE PUBLICATION p FOR ALL TABLES;", /a publication/],
    ["GRANT SELECT ON ALL TABLES IN SCHEMA ops TO SHARE partners;", /a publication/],
  ])("scanned: %s", async (sql, why) => {
    expect((await verdict(daily("commit"), { "more.sql": sql })).why).toMatch(why);
  });

  test.each(["LOCK TABLES raw.members READ, ops.idle WRITE", "SHOW CREATE TABLE ops.idle", "DESCRIBE ops.idle"])(
    "in MySQL: %s",
    async (sql) => {
      const logged = slowLog("0.0001").replaceAll("raw.members;", `raw.members;\n${sql};`);
      expect((await verdict(logged)).why).toMatch(/a command/);
    },
  );

  test.each([
    ["upkeep", daily("vacuum analyze ops.idle; grant select on ops.idle to app; reindex table ops.idle"), ""],
    ["a lock of another table", daily("lock table raw.members"), ""],
    [
      "a lock before the period",
      log((day) => [day < 0 ? "statement: lock ops.idle" : READ], { days: [-1, ...EVERY_DAY] }),
      "",
    ],
    [
      "its own default",
      daily("commit"),
      `${OWNED} ALTER TABLE ONLY ops.idle ALTER id SET DEFAULT nextval('ops.numbers');`,
    ],
    ["another schema's publication", daily("commit"), "CREATE PUBLICATION p FOR TABLES IN SCHEMA raw;"],
  ])("%s is no obstacle", async (_, logs, more) => {
    expect(await verdict(logs, { "more.sql": more })).toMatchObject({ safeToDrop: true, why: "" });
  });
});
