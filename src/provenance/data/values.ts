// Values, which arrive as text from files and engines that spell them differently.

import type { DataLocation } from "../../model/data.ts";
import type { Cell } from "./engine.ts";

type Decimal = DataLocation["decimal"];

/** With no mark stated, `1,234` could be two numbers, and so is none. These are valid in all the engines too. */
export function numberPattern(decimal: Decimal): string {
  const mark = `[${decimal ?? "."}]`;
  const grouped = decimal === undefined ? "" : `[0-9]{1,3}([${decimal === "." ? "," : "."}][0-9]{3})+|`;
  return `^[+-]?((${grouped}[0-9]+)(${mark}[0-9]*)?|${mark}[0-9]+)([eE][+-]?[0-9]{1,2})?$`;
}

/** 1.200, which is 1200 where the decimal mark is a comma. */
export const POINTED_THOUSANDS = "^[+-]?[1-9][0-9]{0,2}([.][0-9]{3})+$";

const PATTERNS = new Map(([undefined, ".", ","] as const).map((mark) => [mark, new RegExp(numberPattern(mark))]));

/** With a zero in front it is a code, such as 007, and equal only to itself. */
export function isPlainNumber(text: string): boolean {
  return (PATTERNS.get(undefined) as RegExp).test(text) && !/^0\d/.test(text);
}

export function isIsoTime(text: string): boolean {
  return /^\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?$/.test(text);
}

export const MIDNIGHT = "0000-00-00 00:00:00";

export function paddedTime(text: string): string {
  return text.replace("T", " ") + MIDNIGHT.slice(text.length);
}

/** The same for 32.6 and 32.60, and for a missing value and an empty one. Long ids keep all their digits. */
export function comparable(cell: Cell, decimal?: Decimal): string {
  const text = cell ?? "";
  if (isIsoTime(text)) return paddedTime(text);
  if (!(PATTERNS.get(decimal) as RegExp).test(text) || /^0\d/.test(text)) return text;
  const plain = decimal === "," ? text.replaceAll(".", "").replace(",", ".") : text.replaceAll(",", "");
  return /^-?\d+(?:\.0*)?$/.test(plain) ? plain.replace(/\..*/, "") : String(rounded(Number(plain)));
}

/** Without the noise that binary fractions leave in a sum. */
export function rounded(number: number): number {
  return Number.isInteger(number) ? number : Number(number.toPrecision(13));
}
