import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, symlinkSync, truncateSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { kindsOf, project, scanned } from "../support/project.ts";

const table = (name) => `CREATE TABLE ${name} AS SELECT 1 AS id;`;

describe("the project root", () => {
  test("is the nearest folder upward with a lineage.yaml, which applies", async () => {
    const made = project({ "lineage.yaml": "sources: [raw]", "a/b/q.sql": "SELECT id FROM raw" });
    await made.scan({ cwd: made.path("a/b"), paths: ["."] });
    expect(made.names()).toEqual(["a/b/q.sql", "raw"]);
    expect(made.gaps()).toEqual([]);
    expect(readFileSync(made.path(".lineage/.gitignore"), "utf8")).toBe("*\n");
  });

  test("is found again by its .lineage folder", async () => {
    const made = await scanned({ "a/t.sql": table("t") });
    expect(await made.scan({ cwd: made.path("a") })).toMatchObject({ changed: false, db: made.db });
    expect(existsSync(made.path("a/.lineage"))).toBe(false);
  });

  test("a lineage.yaml in or above a scanned folder applies until the folder is forgotten", async () => {
    const files = { "a/lineage.yaml": "steps: [{ name: s, writes: sheet }]", "a/b/t.sql": table("t") };
    const made = await scanned(files, { paths: ["a/b"] });
    expect(made.names()).toEqual(["sheet", "t"]);
    await made.forget("a/b");
    expect(made.names()).toEqual([]);
  });

  test("`paths` says what a bare scan covers", async () => {
    const made = await scanned({ "lineage.yaml": "paths: [a]", "a/t.sql": table("t"), "b/u.sql": table("u") });
    expect(made.names()).toEqual(["t"]);
  });
});

describe("skipped files", () => {
  const files = { ".gitignore": "build/\n", "t.sql": table("t"), "build/u.sql": table("u"), "build/v.sql": table("v") };

  test("are counted by cause", async () => {
    const more = { "lineage.yaml": "exclude: [old]", "old/w.sql": "", "job.py": "", "node_modules/x.sql": table("x") };
    const made = project({ ...files, ...more });
    expect((await made.scan()).skipped).toEqual({
      ignored: ["build/u.sql", "build/v.sql", "node_modules"],
      excluded: ["old/w.sql"],
      otherCode: ["job.py"],
      rollbacks: [],
      byDbt: [],
    });
    expect(made.names()).toEqual(["t"]);
  });

  test("never include a tracked file", async () => {
    const made = project(files);
    execFileSync("git", ["init", "-q"], { cwd: made.root });
    execFileSync("git", ["add", "-f", "build/u.sql"], { cwd: made.root });
    await made.scan();
    expect(made.names()).toEqual(["t", "u"]);
  });

  test.each([
    ["build", ["t", "u", "v"]],
    ["build/u.sql", ["t", "u"]],
    ["build/v.*", ["t", "v"]],
  ])("never include the named path %s, even after a wider scan", async (path, names) => {
    const made = await scanned(files, { paths: [path] });
    await made.scan({ paths: ["."] });
    expect(made.names()).toEqual(names);
  });

  test("a link back into the folder adds nothing", async () => {
    const made = project({ "a/t.sql": table("t") });
    symlinkSync(made.root, made.path("a/loop"));
    expect((await made.scan()).files.total).toBe(1);
  });
});

describe("a file that cannot be read", () => {
  test("is a gap where it is a broken link or too large", async () => {
    const made = project({ "dump.sql": "", "t.sql": table("t") });
    symlinkSync(made.path("nowhere"), made.path("link.sql"));
    truncateSync(made.path("dump.sql"), 65 * 2 ** 20);
    await made.scan();
    expect(made.gaps()).toMatchObject([
      { kind: "unparsed", file: "dump.sql", message: expect.stringContaining("64 MB") },
      { kind: "unparsed", file: "link.sql", message: expect.stringContaining("does not exist") },
    ]);
    expect(made.downstream("t")).toMatchObject({ complete: false, gaps: ["unparsed", "unparsed"] });
  });

  test("is a gap where it is UTF-16 with no byte-order mark, and is read with one", async () => {
    const utf16 = (text) => Buffer.from(text, "utf16le");
    const made = await scanned({ "bare.sql": utf16(table("t")), "marked.sql": utf16(`\uFEFF${table("u")}`) });
    expect(made.names()).toEqual(["u"]);
    expect(made.gaps()[0]).toMatchObject({ kind: "unparsed", file: "bare.sql" });
  });

  test("is a gap where another script runs it", async () => {
    const made = await scanned(
      { "all.sql": "\\i t.sql\n\\i gone.sql\n", "t.sql": table("t") },
      { dialect: "postgres" },
    );
    expect(kindsOf(made.gaps())).toEqual(["dynamic-sql"]);
    expect(made.gaps()[0]).toMatchObject({ line: 2, message: expect.stringContaining("gone.sql") });
  });
});
