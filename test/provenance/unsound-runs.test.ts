import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { InputError, probe, recordRun } from "../../src/index.ts";
import { project } from "../support/project.ts";
import { read, recordsIn, sqlite, succeeding } from "./pipelines.ts";

const ROWS = "id,amount\n1,10\n2,25\n";

async function pipeline() {
  const made = project({ "lineage.yaml": "", "a.csv": ROWS });
  const cwd = made.root;
  const step = (name, from, to) => (work) =>
    recordRun(
      { cwd, name, inputs: [from], outputs: [to], columns: { "*": [] } },
      work ?? (() => made.write({ [to]: read(made, from) })),
    );
  const [clean, report] = [step("clean", "a.csv", "b.csv"), step("report", "b.csv", "c.csv")];
  await clean();
  await report();
  const answers = async () => {
    await succeeding(made, "card", "c.csv");
    const printed = [
      ["probe", "c.csv.amount"],
      ["trace", "c.csv", "id=1"],
    ].map(async (args) => (await succeeding(made, ...args)).stdout);
    return [...(await Promise.all(printed)), read(made, "cards/c.csv.md").replaceAll("\\", "")];
  };
  return { made, clean, report, answers, warnings: async () => (await probe("c.csv.amount", { cwd })).warnings };
}

test("an output that a run did not touch is not passed off as made from its new input", async () => {
  const { made, clean, report, answers, warnings } = await pipeline();
  await clean(() => {});
  expect(await warnings()).toEqual([]);
  made.write({ "a.csv": `${ROWS}3,7\n` });
  await clean(() => {});
  await clean(() => {});
  expect(recordsIn(made, "runs").at(-1).outputs).toMatchObject([{ untouched: true, version: 1 }]);
  for (const answer of await answers()) {
    expect(answer).toContain(
      "read version 2 of a.csv but did not touch b.csv, whose version 1 was made from version 1",
    );
    expect(answer).not.toMatch(/Complete|Nothing moves/);
  }
  await clean();
  await report();
  expect(await warnings()).toEqual([]);
});

test("a folder and a table are marked as untouched too", async () => {
  const made = project({ "lineage.yaml": "", "parts/a.csv": ROWS });
  sqlite(made.path("a.db"), "PRAGMA journal_mode = WAL; CREATE TABLE t (id)");
  const marks = async (work) =>
    (await recordRun({ cwd: made.root, outputs: ["parts", "a.db#t"] }, work)).run.outputs.map((one) => one.untouched);
  expect(await marks(() => made.write({ "parts/a.csv": ROWS }))).toEqual([undefined, true]);
  expect(await marks(() => sqlite(made.path("a.db"), "INSERT INTO t VALUES (1)"))).toEqual([true, undefined]);
});

test("a run that failed after it began to write is named, until a sound one follows", async () => {
  const { made, clean, report, answers, warnings } = await pipeline();
  const crash = (files) =>
    expect(
      clean(() => {
        made.write(files);
        throw new RangeError("no");
      }),
    ).rejects.toThrow("no");
  await crash({});
  expect(await warnings()).toEqual([]);
  await crash({ "b.csv": "id,amount\n1,10\n" });
  expect((await warnings())[0]).toMatch(/"clean" failed .* may have left b.csv incomplete/);
  await report();
  for (const answer of await answers()) {
    expect(answer).toMatch(/"clean" failed at .*it threw RangeError.*version 2 of b.csv is what it left/);
    expect(answer).not.toMatch(/Complete|Nothing moves|No record says/);
  }
  await clean();
  await report();
  expect(await warnings()).toEqual([]);
});

test.each([
  [{ outputs: "x.csv" }],
  [{ inputs: "a.csv" }],
  [{ outputs: [""] }],
  [{ outputs: [7] }],
  [{ code: "a.js" }],
  [{ name: 7 }],
  [{ columns: { total: "price" } }],
  [{ columns: ["total"] }],
  [{}, "node a.js"],
  [{}, ["node", 7]],
  [{}, null],
])("recordRun refuses %j %j, and records nothing", async (options, work = () => {}) => {
  const made = project({ "lineage.yaml": "" });
  await expect(recordRun({ cwd: made.root, outputs: ["x.csv"], ...options }, work)).rejects.toThrow(InputError);
  expect(existsSync(made.path("lineage-records"))).toBe(false);
});
