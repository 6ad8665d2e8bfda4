// The questions that people ask before and after a change.

import type { Argv } from "yargs";
import { coverageDocument } from "../report/answers/coverage.ts";
import { diffDocument } from "../report/answers/diff.ts";
import { impactDocument } from "../report/answers/impact.ts";
import { routesDocument } from "../report/answers/routes.ts";
import { sensitiveDocument } from "../report/answers/sensitive.ts";
import { unusedDocument } from "../report/answers/unused.ts";
import { limitOf, printAnswer, withAnswerOptions } from "./answers.ts";
import { AS_OF_OPTION, type GlobalOptions, listOption, NAME, wholeNumberOption, withGraph } from "./options.ts";
import { FOUND_SOMETHING } from "./output.ts";

export function addChangeCommands(cli: Argv<GlobalOptions>): void {
  cli.command(
    "impact <names..>",
    "Show what a change would break and alter, and who to warn",
    (command) =>
      withAnswerOptions(command)
        .positional("names", { ...NAME, array: true, demandOption: true })
        .option("as-of", AS_OF_OPTION)
        .example("$0 impact raw.payments.amount_cents", ""),
    (options) => withGraph(options, (graph) => printAnswer(graph.impact(...options.names), impactDocument, options)),
  );
  cli.command(
    "diff <ref>",
    "Compare the working tree with a git ref, as Markdown for a pull request",
    (command) =>
      withAnswerOptions(command)
        .positional("ref", {
          type: "string",
          demandOption: true,
          describe: "A commit, branch or tag. main... is where this branch left main",
        })
        .example("$0 diff origin/main", ""),
    async (options) => {
      const { diff } = await import("../commands/diff.ts");
      const result = await diff(options.ref, { db: options.db });
      await printAnswer(result, (answer, limit) => diffDocument(answer, options.ref, limit), {
        ...options,
        format: options.format ?? "markdown",
      });
      if (result.breaking) process.exitCode = FOUND_SOMETHING;
    },
  );
}

export function addSurveyCommands(cli: Argv<GlobalOptions>): void {
  cli.command(
    "unused",
    "List what nothing uses, and whether it is safe to drop",
    (command) =>
      withAnswerOptions(command)
        .option("days", { ...wholeNumberOption("--days", "How far back a read counts"), default: 90 })
        .option("columns", { type: "boolean", describe: "Also list the unused columns of tables in use" })
        .option("as-of", AS_OF_OPTION)
        .example("$0 unused --days 30 --columns", ""),
    (options) => withGraph(options, (graph) => printAnswer(graph.unused(options), unusedDocument, options)),
  );
  cli.command(
    "sensitive",
    "Show where the values of tagged columns have gone",
    (command) =>
      withAnswerOptions(command)
        .option("tag", listOption("Only this tag. By default, every tagged column"))
        .option("as-of", AS_OF_OPTION)
        .example("$0 sensitive --tag pii", ""),
    (options) => withGraph(options, (graph) => printAnswer(graph.sensitive(options.tag), sensitiveDocument, options)),
  );
  cli.command(
    "routes [name]",
    "Find columns of one name that come from different origins",
    (command) =>
      withAnswerOptions(command)
        .positional("name", { type: "string", describe: "A column's name" })
        .option("as-of", AS_OF_OPTION)
        .example("$0 routes revenue", ""),
    (options) =>
      withGraph(options, (graph) =>
        printAnswer(
          graph.routes(options.name, options.all ? Number.POSITIVE_INFINITY : undefined),
          routesDocument,
          options,
        ),
      ),
  );
  cli.command(
    "coverage [name]",
    "List derived columns with their sources, and the share that is mapped",
    (command) =>
      withAnswerOptions(command)
        .positional("name", NAME)
        .option("as-of", AS_OF_OPTION)
        .example("$0 coverage fact_orders", ""),
    (options) =>
      withGraph(options, (graph) =>
        printAnswer(graph.coverage(options.name, limitOf(options)), coverageDocument, options),
      ),
  );
}
