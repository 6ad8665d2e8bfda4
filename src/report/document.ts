// An answer as headings, lines and lists, which is written once and shown as text or as Markdown.

import { type Paint, printable, type Style } from "./text.ts";

/** A `name` is code in Markdown, and a `literal` keeps its backticks in text. A `mention` is left for the forge to notify. */
export type Span = string | { readonly as: Style | "name" | "code" | "literal" | "mention"; readonly text: string };
/** Its parts are joined by a space. Empty ones are left out. */
export type Line = readonly (Span | false | undefined)[];

export interface Item {
  readonly line: Line;
  readonly details?: readonly (Line | false | undefined)[];
  /** Lines that keep their spacing. */
  readonly excerpt?: string | undefined;
}

export interface Section {
  readonly heading?: Line;
  readonly lines?: readonly (Line | false | undefined)[];
  readonly items?: readonly Item[];
}

export type Document = readonly (Section | false | undefined)[];

export const span = (as: Exclude<Span, string>["as"], text: string): Span => ({ as, text });

function present<Part>(parts: readonly (Part | false | undefined)[] = []): Part[] {
  return parts.filter((part): part is Part => Boolean(part));
}

function joined(line: Line, show: (part: Span) => string): string {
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
  const sections = present(document).map(({ heading, lines, items = [] }) => [
    ...(heading ? [paint("bold", text(heading))] : []),
    ...present(lines).map(text),
    ...items.flatMap(({ line, details, excerpt }) => [
      `  - ${text(line)}`,
      ...present(details).map((detail) => `      ${text(detail)}`),
      ...(excerpt?.split("\n") ?? []).map((row) => `      | ${printable(row)}`),
    ]),
  ]);
  return `${sections.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}

export function asMarkdown(document: Document): string {
  const text = (line: Line): string => joined(line, markdownSpan);
  const blocks = present(document).flatMap(({ heading, lines, items = [] }) => [
    heading ? `### ${text(heading)}` : "",
    ...present(lines).map(text),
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

function markdownSpan(part: Span): string {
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
