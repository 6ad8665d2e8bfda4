import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { globSync } from "glob";
import { expect, test } from "vitest";
import { project, REPOSITORY, storedBytes } from "../support/project.ts";

const LOGS = join(REPOSITORY, "fixtures/logs");
const samples = globSync("*/*", { cwd: LOGS, posix: true, ignore: ["*/expected*", "*/columns.csv"] }).sort();

function expectation(sample) {
  const own = join(LOGS, dirname(sample), `expected.${basename(sample).replace(/\.\w+$/, "")}.json`);
  return JSON.parse(readFileSync(existsSync(own) ? own : join(LOGS, dirname(sample), "expected.json"), "utf8"));
}

/** As the expectations spell it: no database, and lower case. */
const short = (name) => name.toLowerCase().split(".").slice(-2).join(".");

test.each(samples)("%s gives its expected lineage", async (sample) => {
  const expected = expectation(sample);
  const made = project();
  const { logs } = await made.import([join(LOGS, sample)]);
  const { datasets, edges, gaps } = made.graph();
  const tables = new Set(datasets.filter(({ kind }) => kind === "table" || kind === "view").map(({ name }) => name));
  const between = edges.filter(
    ({ from, to }) => tables.has(from.dataset) && tables.has(to.dataset) && from.dataset !== to.dataset,
  );
  const pair = ({ from, to }) => `${short(from.dataset)} -> ${short(to.dataset)}`;
  const listed = (pairs) => pairs.map(([from, to]) => `${from} -> ${to}`.toLowerCase());

  expect(logs[0].problems).toEqual([]);
  expect(between.map(pair)).toEqual(expect.arrayContaining(listed(expected.edges)));
  const allowed = [...listed(expected.edges), ...listed(expected.undecidable)];
  expect(
    [...new Set(between.filter(({ certain }) => certain).map(pair))].filter((found) => !allowed.includes(found)),
  ).toEqual([]);

  const columnPairs = between.map(({ from, to }) =>
    `${short(from.dataset)}.${from.column} -> ${short(to.dataset)}.${to.column}`.toLowerCase(),
  );
  expect(listed(expected.some_column_edges).filter((wanted) => !columnPairs.includes(wanted))).toEqual([]);

  const unmapped = gaps
    .filter(({ kind }) => kind === "unmapped-import" || kind === "unmapped-export")
    .flatMap((gap) => gap.datasets.map(short));
  expect(expected.gaps.map(({ dataset }) => dataset).filter((dataset) => !unmapped.includes(dataset))).toEqual([]);
  expect(
    gaps
      .filter(({ kind }) => kind === "unparsed" || kind === "partly-parsed" || kind === "missing-column")
      .map(({ message }) => message),
  ).toEqual([]);

  const stored = storedBytes(made);
  expect([...expected.secrets, "Larkspur"].filter((secret) => stored.includes(secret))).toEqual([]);
});
