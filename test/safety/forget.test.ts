import { expect, test } from "vitest";
import { project, storedBytes } from "../support/project.ts";

const HISTORY = `QUERY_ID,QUERY_TEXT,DATABASE_NAME,SCHEMA_NAME,SESSION_ID,USER_NAME,EXECUTION_STATUS,START_TIME
q1,insert into logged_table select logged_column from a,DW,M,1,JANE.ROE@EXAMPLE.COM,SUCCESS,2026-12-01 00:00:00
`;
const hashing = (salt) => `create table hashed_table as select sha2(email || '${salt}') as h from a;`;
const TRACES = /JANE\.ROE|FAKE_SALT|OLD_SALT|logged_table|logged_column|hashed_table|h\.csv/gi;

test("forget leaves no trace of a log or a file in the store's bytes, nor of the file's earlier version", async () => {
  const made = project({
    "lineage.yaml": "",
    "h.csv": HISTORY,
    "q.sql": hashing("OLD_SALT"),
    "kept.sql": "select y from b",
  });
  await made.import(["h.csv"]);
  await made.scan({ paths: ["q.sql", "kept.sql"] });
  await made.write({ "q.sql": hashing("FAKE_SALT") }).scan({ paths: ["q.sql"] });
  expect(storedBytes(made)).toMatch(/JANE\.ROE/);
  expect(storedBytes(made)).toMatch(/FAKE_SALT/);

  expect((await made.run("forget", "h.csv", "q.sql")).status).toBe(0);
  expect(storedBytes(made).match(TRACES)).toBeNull();
  expect(made.names()).toEqual(["b", "kept.sql"]);
});

test("forgetting one log keeps another's users and queries", async () => {
  const other = HISTORY.replace("q1", "q2").replace("JANE.ROE", "JOHN.DOE").replaceAll("logged_", "other_");
  const made = project({ "h.csv": HISTORY, "other.csv": other });
  await made.import(["h.csv", "other.csv"]);
  await made.forget("h.csv");
  expect(storedBytes(made).match(TRACES)).toBeNull();
  expect(storedBytes(made)).toMatch(/JOHN\.DOE/);
});
