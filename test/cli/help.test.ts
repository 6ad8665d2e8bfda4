import { spawnSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { COMMAND, project, scanned } from "../support/project.ts";

test("each command's help has an example", async () => {
  const made = project();
  const commands = [...(await made.run("--help")).stdout.matchAll(/^ {2}lineage ([\w-]+)/gm)].map(([, name]) => name);
  expect(commands.length).toBeGreaterThan(15);
  const bare = [];
  for (const name of commands.filter((name) => name !== "completion"))
    if (!new RegExp(`Examples:\\s+.*lineage ${name}`).test((await made.run(name, "--help")).stdout)) bare.push(name);
  expect(bare).toEqual([]);
});

test("bash completes commands, options, datasets and columns", async () => {
  const made = await scanned({
    "a.sql": 'CREATE TABLE marts.revenue AS SELECT total, 1 AS "to$(touch ran)" FROM raw.orders;',
  });
  made.write({ "bin/lineage": `#!/bin/sh\nexec "${process.execPath}" "${COMMAND}" "$@"\n` });
  chmodSync(made.path("bin/lineage"), 0o755);
  const complete = (line) => {
    const script = `source <(lineage completion); COMP_WORDS=(${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))
      _lineage_yargs_completions; echo "\${COMPREPLY[@]}"`;
    const env = { ...process.env, SHELL: "/bin/bash", PATH: `${made.path("bin")}:${process.env.PATH}` };
    const { stdout, stderr } = spawnSync("bash", ["-c", script], { cwd: made.root, env, encoding: "utf8" });
    return (stdout + stderr).trim();
  };
  expect(complete("lineage upst")).toBe("upstream");
  expect(complete("lineage scan --dia")).toBe("--dialect");
  expect(complete("lineage forget . --j")).toBe("--json");
  expect(complete("lineage receipt ver")).toBe("verify");
  expect(complete("lineage impact rev")).toBe("revenue");
  expect(complete("lineage upstream revenue.to")).toBe("revenue.total");
});
