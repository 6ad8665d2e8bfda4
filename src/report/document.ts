// An answer as headings, lines and lists, which is written once and shown as text or as Markdown.

import { type Paint, printable, type Style } from "./text.ts";

/** A `name` is code in Markdown, and a `literal` keeps its backticks in text. A `mention` is left for the forge to notify. */
export type Phrase = string | { readonly as: Style | "name" | "code" | "literal" | "mention"; readonly text: string };
/** Its parts are joined by a space. Empty ones are left out. */
export type Line = readonly (Phrase | false | undefined)[];

export interface Item {
  readonly line: Line;
  readonly details?: readonly (Line | false | undefined)[];
  /** Lines that keep their spacing. */
  readonly excerpt?: string | undefined;
}

export interface Grid {
  readonly header: readonly string[];
  /** The columns to align at the right, from 0. */
  readonly numeric?: readonly number[];
  readonly rows: readonly (readonly Line[])[];
}

export interface Section {
  readonly heading?: Line;
  readonly lines?: readonly (Line | false | undefined)[];
  readonly table?: Grid;
  readonly items?: readonly Item[];
}

export type Document = readonly (Section | false | undefined)[];

export const span = (as: Exclude<Phrase, string>["as"], text: string): Phrase => ({ as, text });

function present<Part>(parts: readonly (Part | false | undefined)[] = []): Part[] {
  return parts.filter((part): part is Part => Boolean(part));
}

function joined(line: Line, show: (part: Phrase) => string): string {
  const parts = present(line).filter((part) => typeof part === "string" || part.text !== "");
  return parts.reduce<string>(
    (text, part) =>
      text +
      (text === "" || /^[.,:](?: |$)/.test(typeof part === "string" ? part : part.as === "dim" ? part.text : "")
        ? ""
        : " ") +
      show(part),
    "",
  );
}

export function asText(document: Document, paint: Paint): string {
  const text = (line: Line): string =>
    joined(line, (part) => {
      if (typeof part === "string") return printable(part);
      const { as } = part;
      if (as === "literal") return `\`${printable(part.text)}\``;
      return as === "code" || as === "mention"
        ? printable(part.text)
        : paint(as === "name" ? "bold" : as, printable(part.text));
    });
  const sections = present(document).map(({ heading, lines, table, items = [] }) => [
    ...(heading ? [paint("bold", text(heading))] : []),
    ...present(lines).map(text),
    ...(table ? aligned(table, text) : []),
    ...items.flatMap(({ line, details, excerpt }) => [
      `  - ${text(line)}`,
      ...present(details).map((detail) => `      ${text(detail)}`),
      ...(excerpt?.split("\n") ?? []).map((row) => `      | ${printable(row)}`),
    ]),
  ]);
  return `${sections.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}

function aligned({ header, numeric = [], rows }: Grid, text: (line: Line) => string): string[] {
  const all = [header.map((title): Line => [span("dim", title)]), ...rows];
  const lengthOf = (cell: Line = []): number =>
    joined(cell, (part) => (typeof part === "string" ? part : part.text)).length;
  const widths = header.map((_, at) => all.reduce((most, row) => Math.max(most, lengthOf(row[at])), 0));
  const padded = (cell: Line, at: number): string => {
    const space = " ".repeat((widths[at] ?? 0) - lengthOf(cell));
    return numeric.includes(at) ? space + text(cell) : text(cell) + space;
  };
  return all.map((row) => row.map(padded).join("  ").trimEnd());
}

function markdownTable({ header, numeric = [], rows }: Grid, text: (line: Line) => string): string {
  // A bar ends a cell even inside code.
  const cells = rows.map((row) => row.map((cell) => text(cell).replace(/(?<!\\)\|/g, "\\|")));
  const rule = header.map((_, at) => (numeric.includes(at) ? "--:" : "---"));
  return [header, rule, ...cells].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

export function asMarkdown(document: Document): string {
  const text = (line: Line): string => joined(line, markdownSpan);
  const blocks = present(document).flatMap(({ heading, lines, table, items = [] }) => [
    heading ? `### ${text(heading)}` : "",
    ...present(lines).map(text),
    table ? markdownTable(table, text) : "",
    items
      .flatMap(({ line, details, excerpt }) => [
        `- ${text(line)}`,
        ...present(details).map((detail) => `  - ${text(detail)}`),
        ...(excerpt === undefined ? [] : fenced(excerpt.split("\n").map(printable)).map((row) => `  ${row}`)),
      ])
      .join("\n"),
  ]);
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

function markdownSpan(part: Phrase): string {
  if (typeof part === "string") return escaped(part);
  const { as, text } = part;
  if (as === "mention" && /^@[\w./-]+$/.test(text)) return text;
  if (as === "bold" || as === "red") return `**${escaped(text.trim())}**`;
  if (as !== "name" && as !== "code" && as !== "literal") return escaped(text);
  const ticks = backticksAround(text, 1);
  return ticks.length > 1 ? `${ticks} ${printable(text)} ${ticks}` : ticks + printable(text) + ticks;
}

/** A forge also makes links of @names, #numbers and addresses, which an entity does not stop and a word joiner does. */
function escaped(text: string): string {
  return printable(text)
    .replace(/[\\`*[\]<>|~&$]|\b_|_\b|^[-+#=]|(?<=^\d+)[.)](?= )/g, "\\$&")
    .replace(/[@#](?=\w)|:(?=\/\/)|\bwww(?=\.)/g, "$&\u2060");
}

function backticksAround(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

export function fenced(rows: readonly string[], language = ""): string[] {
  const fence = backticksAround(rows.join(), 3);
  return [fence + language, ...rows, fence];
}
