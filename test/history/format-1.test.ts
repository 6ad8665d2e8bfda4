// History that the first release stored is replayed together with later imports.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { project, REPOSITORY } from "../support/project.ts";

const FIXTURE = join(REPOSITORY, "fixtures/format-1/history");
const LOGS = ["access.jsonl", "audit.jsonl", "typed.jsonl"];
const logsOn = (day) =>
  Object.fromEntries(
    LOGS.map((name) => [
      `${day}/${name}`,
      readFileSync(join(FIXTURE, name), "utf8").replaceAll("03-01", `03-0${day}`).replaceAll("day1", `day${day}`),
    ]),
  );
const outline = (made) => ({
  edges: made.edges(),
  steps: made.graph().steps.map(({ id, kind, runs }) => [id, kind, runs.count]),
  usage: made.graph().datasets.map(({ name, usage }) => [name, usage]),
  gaps: made.gaps().map(({ id, kind }) => [id, kind]),
});

test("an old store and a new import give what two new imports give", async () => {
  const old = project({
    ".lineage/lineage.db": gunzipSync(readFileSync(join(FIXTURE, "lineage.db.gz"))),
    ...logsOn(2),
  });
  await old.import(["2"]);
  const fresh = project({ ...logsOn(1), ...logsOn(2) });
  await fresh.import(["1"]);
  await fresh.import(["2"]);
  expect(outline(old)).toEqual(outline(fresh));
  expect(new Set(outline(old).steps.map(([, , count]) => count))).toEqual(new Set([2]));
  expect(old.exported("json")).not.toMatch(/derived_from|hunter/);
});

test("a log that the first release read is read again, in place of that reading", async () => {
  const old = project({
    ".lineage/lineage.db": gunzipSync(readFileSync(join(FIXTURE, "lineage.db.gz"))),
    ...logsOn(1),
  });
  const { logs } = await old.import(["1"]);
  expect(logs.map(({ repeated }) => repeated)).toEqual([false, false, false]);
  const fresh = project(logsOn(1));
  await fresh.import(["1"]);
  expect(outline(old)).toEqual(outline(fresh));
  expect((await old.import(["1"])).logs.map(({ repeated }) => repeated)).toEqual([true, true, true]);
});
