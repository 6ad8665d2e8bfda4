// Runs every <dialect>/<name>.sql against the <name>.lineage beside it. README.md gives the format.

import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { globSync } from "glob";
import { expect, test } from "vitest";
import { analyze } from "../../src/commands/analyze.ts";
import { DIALECT_NAMES } from "../../src/sql/dialects.ts";

const find = (pattern) => globSync(pattern, { cwd: import.meta.dirname, posix: true }).sort();
const read = (file) => readFileSync(join(import.meta.dirname, file), "utf8");
const cases = find("*/*.sql").map((file) => file.replace(/\.sql$/, ""));

/** Checked only in a case that lists one of the same sort. */
const OPTIONAL = ["reads", "writes", "imports", "exports", "reference", "table"];

/** One fact for each name in a line's comma-separated list. */
function factsOfLine(line) {
  const list = /^(reads|writes|imports|exports|gap) (.+)$/.exec(line);
  if (list) return list[2].split(", ").map((name) => ({ sort: list[1], text: `${list[1]} ${name}` }));
  const edge = /^(.+) -> (.+)$/.exec(line);
  if (!edge) throw new Error(`Not a line of lineage: ${line}`);
  const sort = / (reference|table)$/.exec(line)?.[1] ?? "edge";
  return edge[1].split(", ").map((source) => ({ sort, text: `${source} -> ${edge[2]}` }));
}

function parseExpected(text) {
  const lines = text
    .toLowerCase()
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line !== "" && !line.startsWith("--"));
  return {
    required: lines.filter((line) => !line.startsWith("maybe ")).flatMap(factsOfLine),
    allowed: lines.filter((line) => line.startsWith("maybe ")).flatMap((line) => factsOfLine(line.slice(6))),
  };
}

function edgeText({ from, to, kind, certain, assumed, path, except }) {
  const end = ({ dataset, column }) => `${dataset ?? "result"}${column === null ? "" : `.${column}`}`;
  const notes = [
    kind !== "identity" && kind,
    !certain && "uncertain",
    assumed && "assumed",
    except?.length > 0 && `except ${except.toSorted().join(" ")}`,
  ];
  return [`${end(from)}${path ? `:${path}` : ""}`, "->", end(to), ...notes.filter(Boolean)].join(" ");
}

function factsOfStatement(statement, lines) {
  const { reads, writes, imports, exports, edges, gaps, line } = statement;
  const onlyDefines = reads.length + imports.length === 0 && /^CREATE TABLE \S+ \(/i.test(lines[line - 1]);
  const lists = { reads, writes: onlyDefines ? [] : writes, imports, exports, gap: gaps.map(({ kind }) => kind) };
  return [
    ...Object.entries(lists).flatMap(([sort, names]) => names.map((name) => ({ sort, text: `${sort} ${name}` }))),
    ...edges.map((edge) => ({ sort: OPTIONAL.includes(edge.kind) ? edge.kind : "edge", text: edgeText(edge) })),
  ];
}

test.each(cases)("%s", (name) => {
  const sql = read(`${name}.sql`);
  const { required, allowed } = parseExpected(read(`${name}.lineage`));
  const vars = JSON.parse(/^-- vars: (.+)$/m.exec(sql)?.[1] ?? "{}");
  const { statements } = analyze(sql, { dialect: dirname(name), vars });
  const found = statements
    .flatMap((statement) => factsOfStatement(statement, sql.split("\n")))
    .filter(({ sort }) => !OPTIONAL.includes(sort) || required.some((fact) => fact.sort === sort));

  const texts = (facts) => [...new Set(facts.map(({ text }) => text.toLowerCase()))];
  const without = (facts, others) => texts(facts).filter((text) => !texts(others).includes(text));
  const differences = [
    ...without(required, found).map((text) => `missing: ${text}`),
    ...without(found, [...required, ...allowed]).map((text) => `unexpected: ${text}`),
  ];
  const messages = statements.flatMap(({ gaps }) => gaps.map(({ message }) => message));
  expect(differences, messages.join("; ")).toEqual([]);
});

test("every dialect has cases, and every expectation has its SQL", () => {
  expect(new Set(cases.map((name) => dirname(name)))).toEqual(new Set(DIALECT_NAMES));
  expect(new Set(find("*/*.lineage"))).toEqual(new Set(cases.map((name) => `${name}.lineage`)));
});
