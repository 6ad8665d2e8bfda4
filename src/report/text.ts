// Small pieces that the terminal reports share.

import type { Endpoint } from "../model/edge.ts";

export type Style = "bold" | "dim" | "red" | "yellow" | "green" | "cyan";
/** Colours text, or leaves it as it is. */
export type Paint = (style: Style, text: string) => string;

export const PLAIN: Paint = (_, text) => text;

/** Users' text on one line, with nothing in it that a terminal would act on. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu, "\uFFFD");
}

export function endpointName({ dataset, column }: Endpoint): string {
  return column === null ? dataset : `${dataset}.${column}`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function location({
  file,
  line,
}: {
  readonly file?: string | undefined;
  readonly line?: number | undefined;
}): string {
  return file === undefined ? "" : printable(line === undefined ? file : `${file}:${line}`);
}

export function shortened(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

/** A name as one word of a shell command. */
export function shellWord(text: string): string {
  return /^[\w./@:-]+$/.test(text) ? text : `'${printable(text).replaceAll("'", "'\\''")}'`;
}
