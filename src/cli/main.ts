import yargs from "yargs";
import { InputError } from "../model/errors.ts";
import { printable } from "../report/text.ts";
import { redact } from "../text/secrets/redact.ts";
import { VERSION } from "../version.ts";
import { addChangeCommands, addSurveyCommands } from "./change-commands.ts";
import { addCompletionCommand, COMPLETING, complete } from "./completion.ts";
import { addDataCommands } from "./data-commands.ts";
import { addCheckCommand, addGapsCommand } from "./gap-commands.ts";
import { addDriftCommand, addHistorySqlCommand, addImportCommand } from "./history-commands.ts";
import { addInitCommand } from "./init-command.ts";
import { textOption } from "./options.ts";
import { WRONG_CALL, warn } from "./output.ts";
import { addExportCommand, addWalkCommand } from "./question-commands.ts";
import { addReceiptCommands, addRunCommand } from "./record-commands.ts";
import { addScanCommands } from "./scan-commands.ts";
import { addViewCommand } from "./view-command.ts";

/** Runs the command line, and sets its exit status. `beforeScan` is called when a scan has loaded its modules. */
export async function main(args: readonly string[], beforeScan?: () => Promise<void>): Promise<void> {
  const cli = yargs(args)
    .scriptName("lineage")
    .usage("$0 <command>\n\nWhere a number comes from, what it feeds, and where the trail goes cold.")
    .option("db", textOption("The store. By default .lineage/lineage.db under the project root"));
  addInitCommand(cli);
  addScanCommands(cli, beforeScan);
  addImportCommand(cli);
  addHistorySqlCommand(cli);
  addWalkCommand(cli, "upstream", "Show where a dataset or column comes from");
  addWalkCommand(cli, "downstream", "Show what a dataset or column feeds");
  addGapsCommand(cli);
  addChangeCommands(cli);
  addSurveyCommands(cli);
  addCheckCommand(cli);
  addDriftCommand(cli);
  addReceiptCommands(cli);
  addRunCommand(cli, args.includes("--") ? args.slice(args.indexOf("--") + 1) : []);
  addDataCommands(cli);
  addExportCommand(cli);
  addViewCommand(cli);
  addCompletionCommand(cli);
  try {
    if (args[0] === COMPLETING) return await complete(cli, args.slice(1));
    await cli
      .demandCommand(1, "Name a command, such as scan")
      .recommendCommands()
      .strict()
      .version(VERSION)
      .alias("help", "h")
      .locale("en")
      .wrap(Math.min(110, process.stdout.columns ?? 110))
      .exitProcess(false)
      .fail((message: string | null, error: Error | undefined) => {
        throw message === null
          ? error
          : new InputError(`${message.replace(/\s+/g, " ").replace(/(?<![.?])$/, ".")} See lineage --help.`);
      })
      .parseAsync();
  } catch (error) {
    const isOurs = !(error instanceof InputError);
    // A message may quote the input that caused it.
    warn(redact(isOurs ? `This is a bug in lineage.\n${(error as Error).stack}` : printable(error.message)));
    process.exitCode = WRONG_CALL;
  }
}
