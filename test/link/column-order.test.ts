import { expect, test } from "vitest";
import { snowflakeLog } from "../support/logs.ts";
import { imported, nameOf, project, scanned } from "../support/project.ts";

const CREATE =
  "CREATE TABLE guests (id int, phone text, town text); INSERT INTO guests SELECT id, phone, town FROM raw;";
const SHARE = "CREATE TABLE shared AS SELECT * FROM guests;";
const DROP = "ALTER TABLE guests DROP COLUMN phone;";
const ADD = "ALTER TABLE guests ADD COLUMN mail text;";

const inPostgres = (files) => scanned({ ...files, "lineage.yaml": "dialect: postgres\nsources: [raw]" });
const runner = (...names) => names.map((name) => `\\i ${name}.sql\n`).join("");

test("a DROP COLUMN in another file hides no column from a star", async () => {
  const made = await scanned({
    "create.sql": CREATE,
    "snapshot.sql": SHARE,
    "tidy.sql": DROP,
    "lineage.yaml": "dialect: postgres\nsources: [raw]\ndatasets: { raw: { columns: { phone: { tags: [pii] } } } }",
  });
  const { sightings } = made.ask((graph) => graph.sensitive()).trails[0];
  expect(sightings.map(nameOf)).toEqual(["guests.phone", "shared.phone"]);
  expect(made.ask((graph) => graph.impact("raw.phone")).values.map(nameOf)).toContain("shared.phone");
});

test.each([
  ["a RENAME", "id phone town mobile", { "a.sql": "ALTER TABLE guests RENAME phone TO mobile" }],
  [
    "two RENAMEs",
    "id phone town cell mobile",
    { "a.sql": "ALTER TABLE guests RENAME mobile TO cell", "b.sql": "ALTER TABLE guests RENAME phone TO mobile" },
  ],
  ["an ADD and its DROP", "id phone town mail", { "a.sql": ADD, "b.sql": "ALTER TABLE guests DROP mail" }],
  [
    "many DROPs",
    "id phone town",
    Object.fromEntries(
      ["id", "phone", "town", "x", "y"].map((name) => [`${name}.sql`, `ALTER TABLE guests DROP ${name}`]),
    ),
  ],
  ["a second CREATE", "id phone town mail", { "z.sql": "DROP TABLE guests; CREATE TABLE guests (id int, mail text)" }],
  ["a runner that drops first", "id town", { "a.sql": DROP, "run.sql": runner("create", "a", "share") }],
  ["a runner that drops last", "id phone town", { "a.sql": DROP, "run.sql": runner("create", "share", "a") }],
  ["a runner that adds last", "id phone town", { "a.sql": ADD, "run.sql": runner("create", "share", "a") }],
  [
    "a runner that keeps the table, and adds last",
    "id phone town mail",
    { "a.sql": ADD, "run.sql": runner("share", "a") },
  ],
  [
    "a runner that drops and adds by itself",
    "id town",
    { "run.sql": `${runner("create")}${DROP}\n${runner("share")}${ADD}` },
  ],
  [
    "a runner that makes the table again",
    "id phone town",
    { "a.sql": "CREATE TABLE guests (mail text)", "run.sql": runner("create", "share", "a") },
  ],
  [
    "a runner that shares before and after",
    "id phone town",
    { "a.sql": DROP, "run.sql": runner("create", "share", "a", "share") },
  ],
])("beside %s, a star copies %s", async (_, columns, files) => {
  const made = await inPostgres({ "create.sql": CREATE, "share.sql": SHARE, ...files });
  expect(made.dataset("shared").columns).toEqual(columns.split(" "));
  expect(made.gaps()).toEqual([]);
});

test("a star passes on the unknown columns of a second CREATE", async () => {
  const made = await inPostgres({
    "create.sql": "CREATE TABLE guests (id int)",
    "rebuild.sql": "DROP TABLE guests; CREATE TABLE guests AS SELECT * FROM raw",
    "share.sql": SHARE,
  });
  expect(made.downstream("raw.phone").nodes).toEqual(["guests.phone", "shared.phone"]);
});

test.each([
  ["IF NOT EXISTS", `CREATE TABLE IF NOT EXISTS guests (id int); ${SHARE}`],
  ["an include", `CREATE TABLE guests (id int);\n${runner("add")}${SHARE}`],
])("after %s, a script's own table has the columns that others add", async (_, sql) => {
  const made = await inPostgres({ "job.sql": sql, "add.sql": ADD });
  expect(made.dataset("shared").columns).toEqual(["id", "mail"]);
});

test("a table that a runner makes and drops is no scratch table where an included script may read it", async () => {
  const made = await inPostgres({ "run.sql": `${CREATE}\n${runner("share")}DROP TABLE guests;`, "share.sql": SHARE });
  expect(made.downstream("raw.phone").nodes).toEqual(["guests.phone", "shared.phone"]);
});

test("an INSERT by position fills the columns that either order gives, and neither order is an error", async () => {
  const made = await inPostgres({
    "create.sql": "CREATE TABLE guests (id int, phone text, town text)",
    "load.sql": "INSERT INTO guests SELECT id, x FROM raw; SELECT phone FROM guests",
    "tidy.sql": DROP,
  });
  expect(made.edges()).toEqual(
    expect.arrayContaining(["raw.x -> guests.phone identity", "raw.x -> guests.town identity"]),
  );
  expect(made.gaps()).toEqual([]);
});

test("a logged star copies the columns that the table had when it ran", async () => {
  const made = await imported(
    snowflakeLog([...CREATE.split(";").slice(0, 2), SHARE, DROP, ADD, SHARE.replace("shared", "later")]),
  );
  expect(made.dataset("DW.PUBLIC.SHARED").columns).toEqual(["ID", "PHONE", "TOWN"]);
  expect(made.dataset("DW.PUBLIC.LATER").columns).toEqual(["ID", "TOWN", "MAIL"]);
});

test("a change to the runner alone is followed", async () => {
  const made = project({
    "create.sql": CREATE,
    "share.sql": SHARE,
    "a.sql": DROP,
    "run.sql": runner("create", "a", "share"),
  });
  await made.scan({ dialect: "postgres" });
  await made.write({ "run.sql": runner("create", "share", "a") }).scan();
  expect(made.dataset("shared").columns).toEqual(["id", "phone", "town"]);
  await made.write({ "run.sql": runner("create", "a", "share") }).scan();
  expect(made.dataset("shared").columns).toEqual(["id", "town"]);
  await made.write({ "run.sql": null }).scan();
  expect(made.dataset("shared").columns).toEqual(["id", "phone", "town"]);
});

test("a view must work after an ALTER, whenever that runs", async () => {
  const view = "CREATE VIEW v AS SELECT phone, mobile FROM guests";
  const made = await inPostgres({
    "create.sql": CREATE,
    "view.sql": view,
    "a.sql": "ALTER TABLE guests RENAME phone TO mobile",
  });
  expect(made.gaps().map(({ message }) => message)).toEqual(["guests has no column phone"]);
});

test("a column's new name is known to be the table's, where its other columns are not", async () => {
  const made = await inPostgres({
    "a.sql": "ALTER TABLE raw RENAME id TO guest_id",
    "b.sql": "CREATE TABLE b AS SELECT guest_id FROM raw, pg_class",
  });
  expect(made.upstream("b.guest_id")).toMatchObject({ nodes: ["raw.guest_id", "raw.id"], complete: true });
});
