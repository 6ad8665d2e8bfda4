// A source that the product does not know gets scan, rescan, diff and forget from the contract alone.

import { expect, test } from "vitest";
import { diffIn } from "../../src/commands/diff.ts";
import { forgetIn } from "../../src/commands/forget.ts";
import { scanInto } from "../../src/commands/scan.ts";
import { findProject } from "../../src/project/location.ts";
import { SOURCES } from "../../src/sources/index.ts";
import { readScriptInput } from "../../src/sources/script/script-input.ts";
import { findDialect } from "../../src/sql/dialects.ts";
import { committed } from "../support/git.ts";

/** Each line of a .toy file is a copy, such as `b <- a: x, y`. A name such as x-at2.toy gives its order. `reads` lists the files read. */
function toyProject(files) {
  const reads = [];
  const toySource = {
    name: "toy",
    plan({ project, stored }) {
      const held = [...stored.keys()].filter((path) => project.scanned.isHeld(path));
      const inputs = [...project.scanned.find(/\.toy$/).paths, ...held].map((path) => ({
        path,
        kind: "sql",
        held: held.includes(path),
        fingerprint: () => project.load(path).sha256,
        read(catalog) {
          reads.push(path);
          const text = project
            .load(path)
            .text.replace(/^(\w+) <- (\w+): (.*)$/gm, "CREATE TABLE $1 AS SELECT $3 FROM $2;");
          const position = /at(\d+)/.exec(path)?.[1];
          const order = position ? { series: "toys", position: Number(position) } : undefined;
          return readScriptInput(path, { text, dialect: findDialect("ansi"), scope: {}, order }, catalog);
        },
      }));
      return { inputs };
    },
  };
  const made = committed(files);
  const target = { ...findProject({ cwd: made.root }), sources: [toySource, ...SOURCES] };
  return { made, target, reads };
}

const FILES = {
  "sql/a.sql": "CREATE TABLE a (x int, y int);",
  "sql/c.sql": "CREATE TABLE c AS SELECT y FROM b;",
  "toys/b.toy": "\nb <- a: *",
  "toys/d.toy": "d <- z: k",
};

test("scan joins its tables and columns to those of SQL files", async () => {
  const { made, target } = toyProject(FILES);
  await scanInto(target);
  expect(made.upstream("c.y").nodes).toEqual(["a.y", "b.y"]);
  expect(made.graph().steps).toContainEqual(expect.objectContaining({ file: "toys/b.toy", line: 2 }));
});

test("a rescan reads only the files that changed, or whose tables did", async () => {
  const { made, target, reads } = toyProject(FILES);
  const readBy = async (changes) => {
    made.write(changes);
    reads.length = 0;
    await scanInto(target);
    return [...reads];
  };
  await readBy({});
  expect(await readBy({})).toEqual([]);
  expect(await readBy({ "toys/d.toy": "d <- z: k, l" })).toEqual(["toys/d.toy"]);
  expect(await readBy({ "sql/a.sql": "CREATE TABLE a (x int, y int, w int);" })).toEqual(["toys/b.toy"]);
  expect(made.dataset("b").columns).toEqual(["x", "y", "w"]);
  await readBy({ "toys/d.toy": null });
  expect(made.names()).toEqual(["a", "b", "c"]);
});

test("diff reads its files at the commit", async () => {
  const { made, target } = toyProject(FILES);
  made.write({ "toys/b.toy": "b <- a: x" });
  const { breaking, changes } = await diffIn(target, "HEAD");
  expect(breaking).toBe(true);
  expect(changes).toContainEqual(expect.objectContaining({ dataset: "b", column: "y", class: "breaking" }));
});

test("forget takes its files out, and leaves the rest", async () => {
  const { made, target } = toyProject({ ...FILES, "more/e.toy": "e <- a: x" });
  await scanInto(target, { paths: ["sql", "toys", "more"] });
  await forgetIn(target, ["toys"]);
  expect(made.edges()).toEqual(["a.x -> e.x identity", "b.y -> c.y identity"]);
});

test("the order that it hands over decides what a read sees", async () => {
  const { made, target } = toyProject({
    "c-at1.toy": "t <- a: x",
    "b-at2.toy": "snap <- t: *",
    "a-at3.toy": "t <- b: x, y",
  });
  await scanInto(target);
  expect(made.dataset("snap").columns).toEqual(["x"]);
  expect(made.upstream("snap.x").nodes).toEqual(["a.x", "t.x"]);
});
