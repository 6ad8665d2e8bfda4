// `receipt` and `run`, which write the records.

import type { Argv } from "yargs";
import { InputError } from "../model/errors.ts";
import type { ReceiptResult } from "../provenance/records/receipts.ts";
import { asText } from "../report/document.ts";
import { PLAIN } from "../report/text.ts";
import { type AnswerOptions, printAnswer, withAnswerOptions } from "./answers.ts";
import { type GlobalOptions, listOption, textOption } from "./options.ts";
import { FOUND_SOMETHING, WRONG_CALL, warnOfAll } from "./output.ts";

const DETAILS = {
  publisher: textOption("Who published it"),
  licence: { ...textOption("The terms that it comes under"), alias: "license" },
  request: textOption("How it was asked for: a query, a form, an email"),
  retrieved: textOption("For a file, when it was retrieved, with a zone. By default now"),
  "commit-copy": { type: "boolean", describe: "Let git take the raw copy. By default git ignores it" },
} as const;
const FILES = { type: "string", array: true, describe: "Only the receipts of these" } as const;

const reports = (): Promise<typeof import("../provenance/reports/records.ts")> =>
  import("../provenance/reports/records.ts");

export function addReceiptCommands(cli: Argv<GlobalOptions>): void {
  cli.command("receipt", "Record where a file came from, and verify that it is unchanged", (receipt) =>
    receipt
      .command(
        "add <source>",
        "Record a file, or download a URL and record that",
        (command) =>
          withAnswerOptions(command)
            .positional("source", { type: "string", demandOption: true, describe: "A file, or an http or https URL" })
            .options(DETAILS)
            .option("out", textOption("For a URL, the file to save"))
            .option("header", listOption('For a URL, a request header such as "Authorization: Bearer …"'))
            .option("keep", listOption("For a URL, a parameter or a header whose value is recorded"))
            .example("$0 receipt add data/rates.csv --publisher ECB --licence CC-BY-4.0", ""),
        async (options) => {
          const { addReceipt } = await import("../provenance/records/receipts.ts");
          const headers = Object.fromEntries((options.header ?? []).map(headerIn));
          const result = await untilInterrupted((signal) =>
            addReceipt(options.source, { ...options, headers, signal }),
          );
          await printReceipt(result, options);
        },
      )
      .command(
        "correct <file>",
        "Record a person's change to a file or to its receipt, and keep the original",
        (command) =>
          withAnswerOptions(command)
            .positional("file", { type: "string", demandOption: true })
            .option("by", { ...textOption("Who corrected it"), demandOption: true })
            .option("reason", { ...textOption("Why"), demandOption: true })
            .options(DETAILS)
            .example('$0 receipt correct data/rates.csv --by finance --reason "Row 7 was in cents"', ""),
        async (options) => {
          const { correctReceipt } = await import("../provenance/records/receipts.ts");
          await printReceipt(await correctReceipt(options.file, options), options);
        },
      )
      .command(
        "list [files..]",
        "List the receipts, superseded ones too",
        (command) => withAnswerOptions(command).positional("files", FILES),
        async (options) => {
          const { listReceipts } = await import("../provenance/records/verify.ts");
          await printAnswer(listReceipts(options.files), (await reports()).receiptListDocument, options);
        },
      )
      .command(
        "verify [files..]",
        "Fail if a file or a raw copy no longer matches its receipt",
        (command) => withAnswerOptions(command).positional("files", FILES),
        async (options) => {
          const result = await (await import("../provenance/records/verify.ts")).verifyReceipts(options.files);
          await printAnswer(result, (await reports()).verificationDocument, options);
          if (!result.passed) process.exitCode = FOUND_SOMETHING;
        },
      )
      .example("$0 receipt add data/rates.csv --publisher ECB", "")
      .demandCommand(1, "Say add, correct, list or verify"),
  );
}

function headerIn(given: string): [string, string] {
  const [, name, value] = /^([\w-]+):\s*(.*)$/s.exec(given.trim()) ?? [];
  if (name === undefined || value === undefined) throw new InputError('--header takes "Name: value".');
  return [name, value];
}

/** A first Ctrl-C stops the download, so that its partial file is removed. */
async function untilInterrupted<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  process.once("SIGINT", abort).once("SIGTERM", abort);
  try {
    return await work(controller.signal);
  } finally {
    process.off("SIGINT", abort).off("SIGTERM", abort);
  }
}

async function printReceipt(result: ReceiptResult, options: AnswerOptions): Promise<void> {
  warnOfAll(result.warnings);
  await printAnswer(result, (await reports()).receiptDocument, options);
}

/** `script` is all after `--`, untouched by the parser, which would turn `007` into 7. */
export function addRunCommand(cli: Argv<GlobalOptions>, script: readonly string[]): void {
  cli.command(
    "run",
    "Run a script, and record it as a step",
    (command) =>
      command
        .usage("$0 run --in INPUT --out OUTPUT -- COMMAND...\n\nRun a script, and record it as a step")
        .option("in", {
          type: "string",
          array: true,
          describe: "What it reads: a file, a folder, FILE#TABLE, '$VARIABLE#TABLE' or a dataset",
        })
        .option("out", { type: "string", array: true, demandOption: true, describe: "What it writes, in the same way" })
        .option("name", textOption("What to call the step. By default its script"))
        .option("code", listOption("A file or folder of its code. By default the files that the command names"))
        .option("column", listOption("OUT=IN,IN states a column's sources. '*' says that the rest keep their names"))
        .option("keep", listOption("A flag of the command whose value is recorded. Other values are dropped"))
        // The value of --keep starts with a dash.
        .parserConfiguration({ "nargs-eats-options": true })
        .example("$0 run --in raw.csv --out clean.csv -- python clean.py", ""),
    async ({ db, in: inputs, out: outputs, name, code, column, keep }) => {
      const { recordRun } = await import("../provenance/records/run.ts");
      const columns = column && Object.fromEntries(column.map(sourcesIn));
      const result = await recordRun({ db, inputs, outputs, name, code, columns, keep }, script);
      warnOfAll(result.warnings);
      // Standard output is the script's.
      process.stderr.write(asText((await reports()).runDocument(result), PLAIN));
      if (result.run.failure !== undefined) process.exitCode = result.run.exitStatus || WRONG_CALL;
    },
  );
}

function sourcesIn(given: string): [string, string[]] {
  const [, column = given, sources = given] = /^(.*?)=(.*)$/s.exec(given) ?? [];
  return [
    column.trim(),
    sources
      .split(",")
      .map((name) => name.trim())
      .filter((name) => name !== "" && name !== "*"),
  ];
}
