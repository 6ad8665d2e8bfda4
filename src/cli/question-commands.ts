// The commands that read the graph.

import type { Argv } from "yargs";
import type { Direction } from "../model/gap.ts";
import type { GraphStream } from "../questions/walk/extract.ts";
import { EXPORT_FORMATS, type ExportFormat, formatGraph } from "../report/formats/export.ts";
import { walkJson } from "../report/formats/json.ts";
import { counted } from "../report/text.ts";
import { formatWalk } from "../report/walk-tree.ts";
import { exportEvents, OPENLINEAGE_OPTIONS, refuseOpenLineageOptions } from "./openlineage-export.ts";
import { AS_OF_OPTION, DEPTH_OPTION, type GlobalOptions, JSON_OPTION, NAME, textOption, withGraph } from "./options.ts";
import { paint, print, warn } from "./output.ts";

export function addWalkCommand(cli: Argv<GlobalOptions>, direction: Direction, description: string): void {
  cli.command(
    `${direction} <name>`,
    description,
    (command) =>
      command
        .positional("name", { ...NAME, demandOption: true })
        .option("depth", DEPTH_OPTION)
        .option("rows", {
          type: "boolean",
          hidden: direction === "downstream",
          describe: "For a column, also follow the filters and joins that choose its rows",
        })
        .option("as-of", AS_OF_OPTION)
        .option("json", JSON_OPTION)
        .example(`$0 ${direction} monthly_revenue.revenue`, ""),
    (options) =>
      withGraph(options, (graph) => {
        const walk = graph[direction](options.name, options);
        return print(options.json ? walkJson(walk) : formatWalk(walk, (name) => graph.dataset(name), paint));
      }),
  );
}

export function addExportCommand(cli: Argv<GlobalOptions>): void {
  cli.command(
    "export [name]",
    "Write the graph, or the part around a name",
    (command) =>
      command
        .positional("name", NAME)
        .option("format", {
          ...textOption("The format"),
          choices: [...EXPORT_FORMATS, "html", "openlineage", "prov"],
          default: "json",
        })

        .option("out", textOption("A file to write, in place of standard output"))
        .option("depth", { ...DEPTH_OPTION, implies: "name" })
        .option("columns", { type: "boolean", describe: "Draw columns, not datasets. The default around a column" })
        .options(OPENLINEAGE_OPTIONS)
        .option("as-of", AS_OF_OPTION)
        .option("json", { ...JSON_OPTION, hidden: true })
        .example("$0 export monthly_revenue --format mermaid", ""),
    (options) =>
      withGraph(options, (graph) => {
        if (options.format === "openlineage") return exportEvents(graph, options);
        refuseOpenLineageOptions(options);
        if (options.format === "html") return print(graph.page({ ...options, part: true }), options.out);
        if (options.format === "prov") return print(graph.prov(options.name, options), options.out);
        const data = options.name === undefined ? graph.stream() : graph.extract(options.name, options);
        const grain = (options.columns ?? data.centre?.column) ? "column" : "dataset";
        if (options.format === "csv") warnOfOmissions(data);
        return print(formatGraph(data, options.format as ExportFormat, grain), options.out);
      }),
  );
}

/** A table of edges has no row for what is missing from it. */
function warnOfOmissions({ gaps, truncated }: GraphStream): void {
  if (gaps.length > 0) warn(`${counted(gaps.length, "gap")} could hide more edges. See lineage gaps.`);
  if (truncated) warn("--depth left some edges out.");
}
