import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project, REPOSITORY } from "./support/project.ts";

test("the README shows what its example prints", () => {
  const readme = readFileSync(join(REPOSITORY, "README.md"), "utf8");
  const [, command, output] = /```console\n\$ node bin\/lineage.js (.*)\n([^`]*)```/.exec(readme);
  const made = project();
  cpSync(join(REPOSITORY, "queries"), made.path("queries"), {
    recursive: true,
    filter: (path) => !path.endsWith(".lineage"),
  });
  expect(made.run("scan", "queries").status).toBe(0);
  expect(made.run(...command.split(" ")).stdout).toBe(output);
});
