// `trace`, `probe`, `card` and `check --data`.

import type { Argv } from "yargs";
import { PERIODS } from "../provenance/data/periods.ts";
import type { Unread } from "../provenance/data-flow.ts";
import { annotation } from "../report/answers/check.ts";
import { type AnswerOptions, printAnswer, withAnswerOptions } from "./answers.ts";
import { type GlobalOptions, listOption, textOption } from "./options.ts";
import { FOUND_SOMETHING, print, WRONG_CALL, warnOfAll } from "./output.ts";

export function addDataCommands(cli: Argv<GlobalOptions>): void {
  cli.command(
    "trace <dataset> <keys..>",
    "Follow one record upstream, and show what each step did to it",
    (command) =>
      withAnswerOptions(command)
        .positional("dataset", { type: "string", demandOption: true })
        .positional("keys", {
          type: "string",
          array: true,
          demandOption: true,
          describe: "KEY=VALUE, for one column or several",
        })
        .example("$0 trace train.csv ticket_id=T-1042", ""),
    async (options) => {
      const key = Object.fromEntries(options.keys.map((pair) => /^(.*?)=(.*)$/s.exec(pair)?.slice(1) ?? [pair, ""]));
      const result = await (await import("../provenance/trace/trace.ts")).trace(options.dataset, key, options);
      await printAnswer(result, (await import("../provenance/reports/trace.ts")).traceDocument, options);
      failIfUnread(result.hops);
    },
  );
  cli.command(
    "probe <column>",
    "Total a column at each hop upstream, and find where it jumps",
    (command) =>
      withAnswerOptions(command)
        .positional("column", { type: "string", demandOption: true, describe: "dataset.column" })
        .option("where", listOption("Conditions on the dataset's columns, joined by AND"))
        .option("key", listOption("The columns that name one record"))
        .option("by", { choices: PERIODS, describe: "Find the period that jumps, and the hop where it does" })
        .option("time", { ...textOption("The column of dates for --by. By default the first"), implies: "by" })
        .example(`$0 probe monthly_revenue.revenue --where "region = 'EU'"`, "")
        .example("$0 probe monthly_revenue.revenue --by month", ""),
    async (options) => {
      const key = options.key?.flatMap((names) => names.split(",").map((name) => name.trim()));
      const result = await (await import("../provenance/probe/probe.ts")).probe(options.column, { ...options, key });
      await printAnswer(result, (await import("../provenance/reports/probe.ts")).probeDocument, options);
      failIfUnread(result.hops);
    },
  );
  cli.command(
    "card [dataset]",
    "Write a dataset's card from the records, or check that it is current",
    (command) =>
      withAnswerOptions(command)
        .positional("dataset", { type: "string", describe: "By default, each that has a card" })
        .option("out", textOption("The card's file. By default the one that it has, or a new one under cards/"))
        .option("check", {
          type: "boolean",
          describe: "Write nothing, and fail if the card no longer matches the records",
        })
        .example("$0 card train.csv", "")
        .example("$0 card --check", ""),
    async (options) => {
      const cards = await (await import("../provenance/card/card-file.ts")).cards(options.dataset, options);
      const { cardsDocument } = await import("../provenance/reports/card.ts");
      warnOfAll(cards.flatMap(({ warnings }) => warnings));
      await printAnswer({ cards }, () => cardsDocument(cards, options.check ?? false), options);
      if (options.check && !cards.every(({ upToDate }) => upToDate)) process.exitCode = FOUND_SOMETHING;
      else if (cards.some(({ problem }) => problem)) process.exitCode = WRONG_CALL;
    },
  );
}

function failIfUnread(hops: readonly Partial<Unread>[]): void {
  const failed = hops.filter((hop) => hop.failed);
  warnOfAll(failed.map(({ problem }) => problem as string));
  if (failed.length > 0) process.exitCode = WRONG_CALL;
}

export async function checkTheData(
  options: GlobalOptions & AnswerOptions & { readonly now: string | undefined; readonly allow: string[] | undefined },
  annotates: boolean,
): Promise<void> {
  const result = await (await import("../provenance/rules/data-check.ts")).checkData(options);
  const { dataCheckDocument, ruleName } = await import("../provenance/reports/data-check.ts");
  for (const one of annotates ? result.results.filter(({ status }) => status !== "passed") : [])
    await print(
      annotation(
        "error",
        `${one.dataset}: ${ruleName(one)}`,
        one.message,
        result.inRepository(one.rule.file),
        one.rule.line,
      ),
    );
  await printAnswer({ ...result, inRepository: undefined }, (_, limit) => dataCheckDocument(result, limit), options);
  if (result.results.some(({ status }) => status === "failed")) process.exitCode = FOUND_SOMETHING;
  else if (!result.passed) process.exitCode = WRONG_CALL;
}
