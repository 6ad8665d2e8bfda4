import fc from "fast-check";
import { expect, test } from "vitest";
import { codeOwners } from "../../src/project/codeowners.ts";
import { project, scanned } from "../support/project.ts";

const PATHS = ["a.sql", "etl/a.sql", "etl/daily/b.sql", "old/etl/a.sql", "[x]/my file.sql"];

test.each([
  ["*", PATHS],
  ["**/*", PATHS],
  ["/*", ["a.sql"]],
  ["/", []],
  ["etl", ["etl/a.sql", "etl/daily/b.sql", "old/etl/a.sql"]],
  ["/etl/", ["etl/a.sql", "etl/daily/b.sql"]],
  ["etl/*", ["etl/a.sql"]],
  ["etl/**/*", ["etl/a.sql", "etl/daily/b.sql"]],
  ["**/etl/?.sql", ["etl/a.sql", "old/etl/a.sql"]],
  ["a.sql/", []],
  ["a.sql/**", []],
  ["ETL", []],
  ["!a.sql", []],
  ["[ab].sql", []],
  ["/[x]/my\\ file.sql", ["[x]/my file.sql"]],
])("%s owns %j", (pattern, owned) => {
  const ownersOf = codeOwners(project({ CODEOWNERS: `${pattern} @us` }).root);
  expect(PATHS.filter((path) => ownersOf(path).length > 0)).toEqual(owned);
});

test("no pattern fails or takes for ever", () => {
  const made = project();
  const pattern = fc.string({ unit: fc.constantFrom(..."**a/?[]!\\(^"), size: "large" });
  const property = fc.property(pattern, (text) => {
    const ownersOf = codeOwners(made.write({ CODEOWNERS: `* @all\n${text} @us\n${"*a".repeat(40)}b @none` }).root);
    expect(ownersOf(`${"a".repeat(80)}/a`)).not.toContain("@none");
    expect(ownersOf("../outside.sql")).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test.each([
  ["* @everyone\n/models/**/* @data-team", /@data-team.*deep/],
  ["/* @admins", /@admins.*top_level/],
])("impact names the owners that %j gives", async (CODEOWNERS, owners) => {
  const made = await scanned({
    CODEOWNERS,
    "top.sql": "CREATE TABLE top_level AS SELECT level FROM readings",
    "models/marts/deep.sql": "CREATE TABLE deep AS SELECT level FROM readings",
  });
  expect((await made.run("impact", "readings.level")).stdout).toMatch(owners);
});
