// Telling a row of units under a header from a first row of data.

import { type Cells, filled } from "./header.ts";

const SYMBOL = "(?:[kMGTcdmµμun]i?)?(?:[gmslLtBVAWJNK]|Hz|Wh|Pa|mol|bar|bit|bps|cal)";
const WORDS = `sec second millisecond min minute h hr hour d day wk week mo month y yr year gram kilogram tonne ton lb oz metre meter
  mile mi ft in inch ha litre liter gal mph kph rpm psi ppm ppb mmhg db c f deg degc degf degree celsius percent pct byte kb mb gb tb
  pc piece unit item count qty each ea row number integer int float decimal numeric dollar euro cent pound thousand million
  usd eur gbp jpy cny chf cad aud inr sek nok dkk pln brl mxn date time datetime timestamp utc iso`;
const SYMBOLS = new RegExp(String.raw`^(?:${SYMBOL}|[%‰#]|[°º][CFNE]?|[kM]?\p{Sc}[kM]?|\(?'?000s?)$`, "u");
const NAMES = new RegExp(`^(?:${WORDS.split(/\s+/).join("|")})s?$|^(?:yy(?:yy)?|mm|dd|hh|ss|[-.:T ])+$`, "i");
/** What such a row has over a column of text, besides a remark in brackets. */
const NO_UNIT = /^(?:[-–—]*|units?:?|text|string|id|code|name|[([].*[)\]])$/i;
/** A number, an amount or a date. */
const VALUE = /^[-+(]?\p{Sc}? ?[.,]?\d/u;

/**
 * True where `row` has a known unit over a column of numbers or dates, and nothing that a record could hold. So
 * `,kg,EUR` is units, and `Ann,unknown` and `bolt,kg` are data.
 */
export function isUnitsRow(row: Cells, below: readonly Cells[]): boolean {
  let [known, unknown] = [0, 0];
  for (const [at, cell] of row.map((text) => text.trim()).entries()) {
    if (/^[-–—]*$/.test(cell)) continue;
    const column = filled(below.map((cells) => cells[at] ?? ""));
    if (VALUE.test(cell) || column.includes(cell)) return false;
    const holdsValues = column.filter((other) => VALUE.test(other)).length * 2 > column.length;
    if (holdsValues && isUnit(cell)) known++;
    else if (holdsValues && !NO_UNIT.test(cell)) unknown++;
    else if (!NO_UNIT.test(cell) && (column.length > 0 || !isUnit(cell))) return false;
  }
  return known > unknown;
}

/** `kg`, `(EUR)`, `[m/s²]` or `yyyy-mm-dd`. */
function isUnit(cell: string): boolean {
  const parts = cell
    .replace(/^[([]|[)\].]$/g, "")
    .replace(/^in /i, "")
    .split(/ per |[/·* ]/);
  // N/A would otherwise pass for newtons per ampere.
  return (
    !/^\W?n\/a\W?$/i.test(cell) &&
    parts.map((part) => part.replace(/\^?-?[1-3²³]$/, "")).every((part) => SYMBOLS.test(part) || NAMES.test(part))
  );
}
