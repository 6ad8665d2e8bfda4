// Small pieces that the terminal reports share.

import type { Endpoint } from "../model/edge.ts";
import { firstFew } from "../model/listed.ts";
import type { Activity } from "../model/runs.ts";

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

/** With thousands marked, and more decimals the smaller it is. */
export function figure(number: number): string {
  return number.toLocaleString(
    "en",
    Math.abs(number) < 1 ? { maximumSignificantDigits: 6 } : { maximumFractionDigits: Math.abs(number) < 1000 ? 4 : 2 },
  );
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

export function minute(time: string): string {
  return time.slice(0, 16).replace("T", " ");
}

export function periodText({ first, last }: Pick<Activity, "first" | "last">): string {
  return first && last ? `${minute(first)} to ${minute(last)} UTC` : "no times";
}

export function few(names: readonly string[]): string {
  return printable(firstFew(names));
}

/** "12 times by ana, last 2026-12-01 02:00" */
export function activityText({ count, users, last }: Activity): string {
  return `${count === 1 ? "once" : counted(count, "time")}${users.length > 0 ? ` by ${few(users)}` : ""}${last ? `, last ${minute(last)}` : ""}`;
}
