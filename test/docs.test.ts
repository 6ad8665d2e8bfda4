// Runs the examples in the README and the manual.

import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { manifest } from "./dbt/support.ts";
import { run } from "./support/command.ts";
import { commit, git } from "./support/git.ts";
import { snowflakeLog } from "./support/logs.ts";
import { COMMAND, project, REPOSITORY } from "./support/project.ts";

const PAGES = ["README.md", ...readdirSync(join(REPOSITORY, "docs")).map((name) => `docs/${name}`)].filter((page) =>
  page.endsWith(".md"),
);
const read = (path) => readFileSync(join(REPOSITORY, path), "utf8");
const blocksOf = (page, language) =>
  [...read(page).matchAll(/^```(\w+)\n(.*?)^```/gms)].filter((block) => block[1] === language).map((block) => block[2]);

/** A synopsis cannot be run, and an example that names a server must not be. Their options are still checked. */
const CANNOT_RUN = /\[--|\[[A-Z]| [A-Z]{3,}\b|https?:\/\/|import postgres:/;
const NEEDS_SHELL = /^\w+=|[|&;<>`(]/;

const OWN_EXAMPLES = { "docs/dbt.md": "fixtures/dbt/cafe", "docs/provenance.md": "fixtures/tickets" };

/** The example project in git, with the files that the examples name. */
async function example(page) {
  const log = snowflakeLog(["SELECT revenue FROM marts.monthly_revenue"]);
  const made = project({
    "history.csv": log,
    "query_history.csv": log,
    "history.csv.gz": gzipSync(log),
    "audit.csv": "body,ran_at,who\nSELECT 1 FROM raw.members,2026-12-01T00:00:00Z,ana\n",
    "bin/lineage": `#!/bin/sh\nexec "${process.execPath}" "${COMMAND}" "$@"\n`,
  });
  const [from, to] = OWN_EXAMPLES[page] ? [OWN_EXAMPLES[page], "."] : ["queries", "queries"];
  cpSync(join(REPOSITORY, from), made.path(to), { recursive: true, filter: (path) => !path.endsWith(".lineage") });
  if (page === "docs/dbt.md")
    made.write({ "target/manifest.json": manifest({ extra: { compiled: "select 1 as one" } }) });
  chmodSync(made.path("bin/lineage"), 0o755);
  git(made, "init", "-qb", "main");
  git(commit(made), "update-ref", "refs/remotes/origin/main", "HEAD");
  mkdirSync(made.path("node_modules"));
  symlinkSync(REPOSITORY, made.path("node_modules/sql-lineage-extractor"));
  expect((await made.run("scan", to)).status).toBe(0);
  return made;
}

/** The shell splits every line into words. Only a line that needs more of it, such as a pipe, starts the executable. */
function runLine(made, line) {
  // With no display, `view` opens no browser.
  const env = { PATH: `${made.path("bin")}:${process.env.PATH}`, HOME: made.root, DISPLAY: "", WAYLAND_DISPLAY: "" };
  const shell = (script) => spawnSync("sh", ["-c", script], { cwd: made.root, env, encoding: "utf8" });
  if (NEEDS_SHELL.test(line)) return shell(line);
  const words = shell(`lineage() { printf '%s\\0' "$@"; }\n${line}`);
  return words.status === 0 ? run(made, words.stdout.split("\0").slice(0, -1), env) : words;
}

describe.each(PAGES)("%s", (page) => {
  const lines = blocksOf(page, "sh")
    .flatMap((block) => block.replaceAll("\\\n", " ").split("\n"))
    .filter((line) => /^(?:\w+=\S+ )?lineage /.test(line));

  test.for(lines.length > 0 ? [lines] : [])("has commands that run", { timeout: 180_000 }, async () => {
    const made = await example(page);
    for (const line of lines) {
      const [, command] = /lineage ([a-z-]+(?: (?:add|list|verify|correct)\b)?)/.exec(line);
      if (CANNOT_RUN.test(line) || (command === "view" && process.platform !== "linux")) {
        const { stdout } = await made.run(...command.split(" "), "--help");
        for (const option of line.replace(/ -- .*| #.*/, "").match(/(?<=--(?:no-)?)(?!no-)[a-z][a-z-]+/g) ?? [])
          expect(stdout, line).toContain(`--${option}`);
      } else {
        const { status, stderr } = await runLine(made, line);
        expect(status, `${line}\n${stderr}`).toBeLessThan(/^(?:check|diff)$/.test(command) ? 2 : 1);
      }
    }
  });

  test.for(blocksOf(page, "console"))("shows what is printed (%#)", async (block) => {
    const made = await example(page);
    for (const [, command, output] of block.matchAll(
      /^\$ (?:node bin\/lineage\.js|lineage) (.*)\n((?:(?!\$ ).*\n)*)/gm,
    ))
      expect((await made.run(...command.split(" "))).stdout).toBe(output);
  });

  test.for(blocksOf(page, "ts"))("has a program that runs (%#)", async (block) => {
    const made = (await example(page)).write({ "example.mjs": block });
    const { status, stderr } = spawnSync(process.execPath, ["example.mjs"], { cwd: made.root, encoding: "utf8" });
    expect([status, stderr]).toEqual([0, ""]);
  });

  const declarations = ["yaml", "csv", "json"].flatMap((ending) =>
    blocksOf(page, ending).flatMap((block) => (block.includes("runs-on:") ? [] : [[ending, block]])),
  );
  test.for(declarations)("has declarations that are read (%#)", async ([ending, block]) => {
    await expect(project({ [`a.lineage.${ending}`]: block }).scan()).resolves.toMatchObject({ changed: true });
  });

  test("has links that lead somewhere", () => {
    const broken = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      if (!existsSync(join(REPOSITORY, target))) return true;
      const anchors = anchor && read(target).match(/(?<=^#+ ).*/gm);
      return (
        anchor &&
        !anchors.some(
          (text) =>
            text
              .toLowerCase()
              .replace(/[^\w -]/g, "")
              .replaceAll(" ", "-") === anchor,
        )
      );
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });
});
