import fc from "fast-check";
import { expect, test } from "vitest";
import { analyze } from "../../src/index.ts";
import { DIALECT_NAMES } from "../../src/sql/dialects.ts";
import { outline } from "./outline.ts";

const dialects = fc.constantFrom(...DIALECT_NAMES);

test.each([
  "SELECT a FROM t GROUP;",
  "SELECT a FROM ORDER BY a",
  "SELECT a FROM t WHERE LIMIT 1",
  "SELECT a,",
  "SELECT a FROM t WHERE b BETWEEN 1",
  "DROP TABLE a b",
  "ALTER TABLE t ADD",
  "CREATE TABLE t (a int) PARTITION BY",
  "GRANT SELECT ON t",
])("%s is unreadable", (sql) => {
  for (const dialect of DIALECT_NAMES) expect(outline(sql, dialect).unreadable, dialect).toBeGreaterThan(0);
});

test.each([
  "GRANT SELECT ON t TO r",
  "GRANT SELECT",
  "DROP INDEX i",
  "DROP TABLE t",
  "ALTER ROLE r",
  "ALTER TABLE t ADD a int",
  "CREATE TABLE t (a int)",
  "CREATE INDEX i ON t (a)",
  "COMMIT",
  "FETCH k",
  "SELECT a FROM",
  "COPY t FROM 'f'",
])("%s does not swallow the next statement in silence", (first) => {
  for (const dialect of DIALECT_NAMES) {
    for (const next of [" INSERT INTO kept VALUES (1)", "\nUPDATE kept SET a = 1", " DELETE FROM kept"]) {
      const { tables, unreadable } = outline(first + next, dialect);
      expect(unreadable > 0 || tables.includes("kept"), `${dialect}:${next}`).toBe(true);
    }
  }
});

test("no run of tokens throws", () => {
  const tokens =
    `SELECT FROM WHERE WITH AS ( ) ( ) , ; . a t 1 'x' ' " [ ] { } {{x}} $$ @v : :: = * < > /* BEGIN END IF CASE WHEN THEN CREATE
TABLE PROCEDURE TRIGGER ALTER DROP INSERT INTO UPDATE SET DECLARE FOR IN JOIN ON GRANT TO EXEC COPY PIVOT INTERVAL`.split(
      /\s+/,
    );
  const scripts = fc.array(fc.constantFrom(...tokens, "\n"), { maxLength: 25, size: "max" });
  fc.assert(
    fc.property(scripts, dialects, (script, dialect) => void outline(script.join(" "), dialect)),
    { seed: 1, numRuns: 5000 },
  );
});

test("a statement cut short does not cost the next", () => {
  const sql = "INSERT INTO t (a) SELECT CASE WHEN b THEN f(c) END FROM u JOIN (SELECT d FROM v) w ON e GROUP BY 1";
  fc.assert(
    fc.property(fc.nat(sql.length), dialects, (length, dialect) => {
      expect(outline(`${sql.slice(0, length)};\nDELETE FROM kept;`, dialect).tables).toContain("kept");
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each(["(", "BEGIN ", "l: ", "EXPLAIN ", "PREPARE p AS ", "SELECT f(", "IF a "])(
  "deep nesting of %s is reported",
  (opener) => {
    expect(outline(`${opener.repeat(20_000)}SELECT`, "ansi").unreadable).toBeGreaterThan(0);
  },
);

test("long statements are read", () => {
  expect(outline(`SELECT 1${" UNION SELECT a FROM t".repeat(10_000)}`, "ansi").unreadable).toBe(0);
  expect(outline(`INSERT INTO t VALUES (1)${", (1)".repeat(100_000)}`, "ansi").unreadable).toBe(0);
});

test("the pieces of a string that a stray quote broke open are one gap", () => {
  const arm = "WHEN regexp_like(a, '(\\'|;|,)x;') \nTHEN 1\n";
  const { statements } = analyze(`SELECT CASE ${arm.repeat(20)} END FROM t;\nSELECT b FROM u;`, {
    dialect: "postgres",
  });
  expect(statements.map(({ gaps, reads }) => [gaps.length, reads.includes("u")])).toEqual([
    [1, false],
    [0, true],
  ]);
});
