import { readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import fc from "fast-check";
import { globSync } from "glob";
import { expect, test } from "vitest";
import { analyze } from "../../src/commands/analyze.ts";
import { DIALECT_NAMES } from "../../src/sql/dialects.ts";
import { queries, runs, SCHEMA } from "./queries.ts";
import { analyzeView } from "./view.ts";

const tokensOf = (sql) => sql.match(/\w+\s*|\S\s*/g);

const scripts = globSync("../cases/*/*.sql", { cwd: import.meta.dirname, absolute: true })
  .sort()
  .map((file) => ({ tokens: tokensOf(readFileSync(file, "utf8")), dialect: basename(dirname(file)) }));

const EDITS = {
  cut: (tokens, at) => tokens.slice(0, at),
  drop: (tokens, at) => tokens.toSpliced(at, 1),
  dropRun: (tokens, at, other) => tokens.toSpliced(at, other % 6),
  insert: (tokens, at, other) => tokens.toSpliced(at, 0, tokens[other], " "),
  replace: (tokens, at, other) => tokens.toSpliced(at, 1, tokens[other], " "),
};
const edits = fc.array(fc.tuple(fc.constantFrom(...Object.values(EDITS)), fc.nat(999), fc.nat(999)), {
  minLength: 1,
  maxLength: 3,
});

function mangle(tokens, steps) {
  let mangled = tokens;
  for (const [edit, at, other] of steps) mangled = edit(mangled, at % mangled.length, other % mangled.length);
  return mangled.join("");
}

test("a mangled script does not throw", { timeout: 600_000 }, () => {
  const mangled = fc
    .tuple(fc.constantFrom(...scripts), edits, fc.option(fc.constantFrom(...DIALECT_NAMES), { freq: 2 }))
    .map(([{ tokens, dialect }, steps, other]) => ({ sql: mangle(tokens, steps), dialect: other ?? dialect }));
  fc.assert(
    fc.property(mangled, ({ sql, dialect }) => void analyze(sql, { dialect })),
    runs(800),
  );
});

test("a mangled query does not throw", { timeout: 600_000 }, () => {
  const mangled = fc.tuple(queries, edits).map(([{ sql }, steps]) => mangle(tokensOf(sql), steps));
  fc.assert(
    fc.property(mangled, fc.constantFrom(SCHEMA, undefined), (sql, schema) => void analyzeView(sql, schema)),
    runs(200),
  );
});

test("a query cut short inside brackets is a gap", { timeout: 600_000 }, () => {
  const cut = fc
    .tuple(queries, fc.nat(9999))
    .map(([{ sql }, at]) => sql.slice(0, at % sql.length))
    .filter((sql) => sql.split("(").length > sql.split(")").length);
  const property = fc.property(cut, (sql) => {
    expect(analyzeView(sql, SCHEMA).gaps.map(({ kind }) => kind)).toEqual([expect.stringMatching(/parsed$/)]);
  });
  fc.assert(property, runs(100));
});
