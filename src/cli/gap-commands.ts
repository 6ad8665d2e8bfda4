// `gaps` and `check`.

import type { Argv } from "yargs";
import { GAP_KINDS, type GapKind } from "../model/gap.ts";
import { annotations, checkDocument } from "../report/answers/check.ts";
import { gapsDocument } from "../report/answers/gaps.ts";
import { fenced } from "../report/document.ts";
import { gapReportJson } from "../report/formats/json.ts";
import { suggestedYaml, suggestions } from "../report/suggestions.ts";
import { formatOf, printAnswer, withAnswerOptions } from "./answers.ts";
import { checkTheData } from "./data-commands.ts";
import { AS_OF_OPTION, type GlobalOptions, listOption, textOption, withGraph } from "./options.ts";
import { FOUND_SOMETHING, print } from "./output.ts";

const CAUSES_OF_EACH_KIND = 5;

export function addGapsCommand(cli: Argv<GlobalOptions>): void {
  cli.command(
    "gaps [name]",
    "List the broken links and suspected manual stages, worst first",
    (command) =>
      withAnswerOptions(command)
        .positional("name", { type: "string", describe: "Only the gaps that touch this dataset" })
        .option("kind", { ...listOption("Only gaps of this kind, all of them"), choices: Object.keys(GAP_KINDS) })
        .option("suggest", { type: "boolean", describe: "Print the YAML that would close each gap" })
        .option("as-of", AS_OF_OPTION)
        .example("$0 gaps --kind unparsed", "")
        .example("$0 gaps --suggest >> lineage.yaml", ""),
    (options) =>
      withGraph(options, (graph) => {
        const report = graph.gapReport(options.name, options.kind as GapKind[] | undefined);
        const format = formatOf(options);
        if (format === "json") return print(gapReportJson(report, options.suggest ? suggestions(report) : undefined));
        if (options.suggest) {
          const yaml = suggestedYaml(suggestions(report)) || "# There is no gap to close.\n";
          return print(
            format === "markdown" ? `${fenced(yaml.trimEnd().split("\n"), "yaml").join("\n")}\n` : `\n${yaml}`,
          );
        }
        const limit = options.all || options.kind ? Number.POSITIVE_INFINITY : CAUSES_OF_EACH_KIND;
        return printAnswer(report, () => gapsDocument(report, limit, options.kind !== undefined), options);
      }),
  );
}

export function addCheckCommand(cli: Argv<GlobalOptions>): void {
  cli.command(
    "check",
    "Scan, and fail if there are gaps or too few columns are mapped",
    (command) =>
      withAnswerOptions(command, ["github"])
        .option("fail-on", listOption("error, warning (the default), info, none, or kinds of gap"))
        .option("min-coverage", {
          type: "number",
          requiresArg: true,
          describe: "The least share of derived columns to be mapped, in percent",
        })
        .option("data", {
          type: "boolean",
          describe: "Test the data against its rules in lineage.yaml instead",
          conflicts: ["fail-on", "min-coverage"],
        })
        .option("now", { ...textOption("With --data, the time to judge freshness at"), implies: "data" })
        .option("allow", {
          ...listOption("With --data, a file or folder outside the repository to read"),
          implies: "data",
        })
        .example("$0 check --fail-on error,unmapped-export --min-coverage 90", ""),
    async (options) => {
      const format = formatOf(options) ?? (process.env.GITHUB_ACTIONS === "true" ? "github" : "text");
      if (options.data) return checkTheData(options, format === "github");
      const { checkProject } = await import("../commands/check.ts");
      const failOn = options.failOn?.flatMap((words) => words.split(",").map((word) => word.trim().toLowerCase()));
      const { inRepository, ...result } = await checkProject({
        db: options.db,
        failOn,
        minCoverage: options.minCoverage,
      });
      if (format === "github") await print(annotations(result, inRepository));
      await printAnswer(result, checkDocument, options);
      if (!result.passed) process.exitCode = FOUND_SOMETHING;
    },
  );
}
