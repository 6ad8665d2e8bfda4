import { spawn } from "node:child_process";
import { once } from "node:events";
import { dirname, join, resolve } from "node:path";
import type { Argv } from "yargs";
import { writable } from "../project/bounds.ts";
import { findProject } from "../project/location.ts";
import { AS_OF_OPTION, type GlobalOptions, NAME, textOption, withGraph } from "./options.ts";
import { print, warn } from "./output.ts";

export function addViewCommand(cli: Argv<GlobalOptions>): void {
  cli.command(
    "view [name]",
    "Write the graph as one page, and open it in the browser",
    (command) =>
      command
        .positional("name", { ...NAME, describe: "The dataset or dataset.column to open on" })
        .option("out", textOption("The file to write. By default .lineage/lineage.html"))
        .option("open", { type: "boolean", default: true, describe: "Open it. --no-open only prints its path" })
        .option("as-of", AS_OF_OPTION)
        .example("$0 view monthly_revenue.revenue", ""),
    (options) =>
      withGraph(options, async (graph) => {
        const { root, db } = findProject(options);
        const besideStore = options.db === undefined ? writable(root, join(dirname(db), "lineage.html")) : `${db}.html`;
        const path = resolve(options.out ?? besideStore);
        await print(graph.page({ name: options.name }), path);
        await print(`${path}\n`);
        if (options.open && !(await opened(path))) warn("No browser could be started here. Open that file in one.");
      }),
  );
}

function opener(): string | undefined {
  if (process.platform === "darwin") return "open";
  if (process.platform === "win32") return "explorer.exe";
  return process.env.DISPLAY || process.env.WAYLAND_DISPLAY ? "xdg-open" : undefined;
}

/** It does not wait, since an opener may last as long as the browser does. */
async function opened(path: string): Promise<boolean> {
  const program = opener();
  if (program === undefined) return false;
  const child = spawn(program, [path], { detached: true, stdio: "ignore" });
  child.unref();
  return once(child, "spawn").then(
    () => true,
    () => false,
  );
}
