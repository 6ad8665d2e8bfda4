import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { probe, trace } from "../../src/index.ts";
import { commit, git } from "../support/git.ts";
import { project } from "../support/project.ts";
import { json, read, recordsIn, succeeding, ticketPipeline } from "./pipelines.ts";

const counts = ({ hops }) => Object.fromEntries(hops.map(({ dataset, count }) => [dataset, count]));

test("trace shows a changed value, a removed duplicate, a quarantined ticket and one never selected", async () => {
  const made = await ticketPipeline();
  const traced = async (id) => (await succeeding(made, "trace", "train.csv", `ticket_id=${id}`)).stdout;
  expect(await traced("T-04")).toContain(
    "  - clean.csv: once, in row 4\n      order_value: 3260 → 32.6, by clean.mjs\n",
  );
  expect(await traced("T-07")).toContain(
    "extract.csv: 2 times, in rows 7, 37\n  - clean.csv: once, in row 7\n      2 rows → 1 row, by clean.mjs",
  );
  expect(await traced("T-13")).toContain(
    "Dropped out at clean.mjs: it is in extract.csv and not in clean.csv. It is in quarantine.csv.",
  );
  expect(await traced("T-13")).toContain("reason: added as no text");
  expect(await traced("T-10")).toContain("Dropped out at extract.mjs: it is in tickets and not in extract.csv.\n");
  expect(await traced("T-99")).toContain("Not found in the 6 datasets that could be read.");

  const split = await trace("train.csv", { ticket_id: "T-05" }, { cwd: made.root });
  expect(counts(split)).toEqual({
    tickets: 1,
    "extract.csv": 1,
    "clean.csv": 1,
    "train.csv": 0,
    "quarantine.csv": 0,
    "test.csv": 1,
  });
  expect(split.dropped).toMatchObject([{ dataset: "train.csv", steps: [{ name: "split.mjs" }], wentTo: ["test.csv"] }]);

  const probed = await probe("train.csv.order_value", { cwd: made.root });
  expect(probed.hops.map(({ rows, distinctKeys }) => [rows, distinctKeys])).toEqual([
    [41, 40],
    [37, 36],
    [35, 35],
    [31, 31],
  ]);
  expect(probed.findings).toEqual([]);
  expect(probed.unjudged).toMatchObject([
    { dataset: "extract.csv", reason: expect.stringContaining("41 rows in, 37 out") },
    { dataset: "clean.csv", reason: expect.stringContaining("change of unit") },
  ]);
});

test("a rerun keeps the version and the card, and a changed selection makes a new version that fails card --check", async () => {
  const made = await ticketPipeline();
  expect(made.printed[1]).toMatch(
    /clean.csv: version 1, 35 rows .* new version\n.*\n {2}- duplicates removed: 1\n {2}- rows quarantined: 1/,
  );
  await succeeding(made, "card", "train.csv");
  const file = "cards/train.csv.md";
  const own = "## Intended use\n\nRouting only.\n\n";
  made.write({ [file]: read(made, file).replace("<!-- lineage:begin steps", `${own}$&`) });
  const first = read(made, file);
  expect(first).toContain("- Internal use: `tickets`");
  expect(first).toContain(
    "| 2 | `clean.mjs` | `extract.csv` (version 1, 37 rows) | `clean.csv` (version 1, 35 rows), `quarantine.csv` (version 1, 1 row) | duplicates removed: 1, rows quarantined: 1 |",
  );
  expect(first).toContain("| `order_value` | Perhaps `tickets.order_value` |");

  git(made, "init", "-qb", "main");
  made.write({ ".gitignore": "*.csv\n*.db\n", "clean.mjs": `${read(made, "clean.mjs")}\n// A comment.` });
  commit(made);
  expect((await made.runAll("closed"))[2]).toMatch(/train.csv: version 1, 31 rows .* unchanged/);
  expect(recordsIn(made, "runs")).toHaveLength(6);
  expect((await succeeding(made, "card", "train.csv")).stdout).toContain("matches the records");
  expect(read(made, file)).toBe(first);

  const clone = project();
  git(commit(made), "clone", "-q", "-c", "core.autocrlf=true", ".", clone.root);
  await succeeding(clone, "card", "--check");

  expect((await made.runAll("closed", "open"))[2]).toMatch(/train.csv: version 2, 35 rows .* new version/);
  expect(await made.run("card", "train.csv", "--check")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("(summary, steps, versions)"),
  });
  expect(read(made, file)).toBe(first);
  await succeeding(made, "card");
  expect(read(made, file)).toContain(`${own}<!-- lineage:begin steps`);
  expect(read(made, file)).toMatch(/\| 1 \| .* \| 31 \| .*\n\| 2 \| .* \| 35 \| /);
  await succeeding(made, "card", "train.csv", "--check");
}, 120_000);

test("the records outlive the store, and a missing file costs only its own hop", async () => {
  const made = await ticketPipeline();
  rmSync(made.path(".lineage"), { recursive: true });
  await succeeding(made, "scan");
  expect((await made.run("upstream", "train.csv")).stdout).toMatch(
    /tickets \(source\).*\n +✓ receipt: version 1, from Help desk.*\n\nComplete/,
  );
  expect((await json(made, "upstream", "train.csv")).receipts).toMatchObject([
    { dataset: "tickets", file: "support.db" },
  ]);
  const guessed = await json(made, "upstream", "train.csv.order_value");
  expect(guessed.complete).toBe(false);
  expect(guessed.edges.map(({ certain }) => certain)).toEqual([false, false, false]);
  await succeeding(made, "check");

  made.write({ "extract.csv": null, "test.csv": `${read(made, "test.csv")}T-77,Added by hand,1\n` });
  const { status, stdout, stderr } = await made.run("trace", "train.csv", "ticket_id=T-04");
  expect([status, stderr]).toEqual([2, "lineage: Cannot read extract.csv: it does not exist.\n"]);
  expect(stdout).toContain("order_value: 3260 → 32.6, by extract.mjs or clean.mjs");
  expect(stdout).toContain("Warning: test.csv has changed since version 1 was recorded.");
});
