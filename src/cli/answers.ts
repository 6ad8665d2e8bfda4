// What the commands that print an answer share: its format and its length.

import type { Argv } from "yargs";
import { asMarkdown, asText, type Document } from "../report/document.ts";
import { answerJson } from "../report/formats/json.ts";
import { JSON_OPTION, textOption } from "./options.ts";
import { paint, print } from "./output.ts";

export interface AnswerOptions {
  readonly format: string | undefined;
  readonly json: boolean | undefined;
  readonly markdown: boolean | undefined;
  readonly all: boolean | undefined;
}

const ITEMS_IN_A_LIST = 15;

export function withAnswerOptions<Options>(
  command: Argv<Options>,
  extraFormats: readonly string[] = [],
): Argv<Options & AnswerOptions> {
  return command
    .option("format", {
      ...textOption("How to print the answer"),
      choices: ["text", "markdown", "json", ...extraFormats],
    })
    .option("json", { ...JSON_OPTION, describe: "The same as --format json" })
    .option("markdown", { type: "boolean", describe: "The same as --format markdown" })
    .option("all", { type: "boolean", describe: "Do not shorten long lists" });
}

export function formatOf({ json, markdown, format }: AnswerOptions): string | undefined {
  return json ? "json" : markdown ? "markdown" : format;
}

/** JSON is never shortened. */
export function limitOf(options: AnswerOptions): number {
  return options.all || formatOf(options) === "json" ? Number.POSITIVE_INFINITY : ITEMS_IN_A_LIST;
}

export function printAnswer<Answer extends object>(
  answer: Answer,
  documentOf: (answer: Answer, limit: number) => Document,
  options: AnswerOptions,
): Promise<void> {
  const format = formatOf(options);
  if (format === "json") return print(answerJson(answer));
  const document = documentOf(answer, limitOf(options));
  return print(format === "markdown" ? asMarkdown(document) : asText(document, paint));
}
