import { LOST_BYTE } from "../text/encodings.ts";
import { redact } from "../text/secrets/redact.ts";

const EXCERPT_WIDTH = 100;
const QUOTE_WIDTH = 240;
/** How much text before an excerpt is redacted with it, since what marks a credential may be on an earlier line. */
const CONTEXT_WIDTH = 1000;
const UNTIDY = /[\n\r\t]| {2}/;
const LINE_COMMENT_OR_BLANKS = /(?:\s|--[^\n'"]*\n){2,}|[\n\r\t]/g;

/** SQL text, and the way from an offset in it to a line of the file it came from. */
export class SqlText {
  readonly text: string;
  /** The text is the file's own, so an offset in it is one in the file. */
  readonly isVerbatim: boolean;
  readonly hasLostBytes: boolean;
  /** Maps a line of `text` to a line of the file, for SQL that was rendered or taken out of a string. */
  private readonly toFileLine: (line: number) => number;
  private lineStarts: number[] | undefined;
  /** The edges of one expression ask for it one after another. */
  private lastQuote = { start: 0, end: 0, text: "" };

  constructor(text: string, toFileLine?: (line: number) => number) {
    this.text = text;
    this.isVerbatim = toFileLine === undefined;
    this.hasLostBytes = text.includes(LOST_BYTE);
    this.toFileLine = toFileLine ?? ((line) => line);
  }

  lineAt(offset: number): number {
    return this.toFileLine(this.lineIndex(offset) + 1);
  }

  /** SQL that stood in a string at `offset`. With `keepsLines`, its line breaks are the file's own. */
  embed(text: string, offset: number, keepsLines: boolean): SqlText {
    const first = this.lineIndex(offset);
    return new SqlText(text, (line) => this.toFileLine(first + (keepsLines ? line : 1)));
  }

  /** A piece of the text as one line of evidence. */
  quote(start: number, end: number): string {
    if (start === this.lastQuote.start && end === this.lastQuote.end) return this.lastQuote.text;
    const written = this.text.slice(start, Math.min(end, start + 8 * QUOTE_WIDTH));
    // A secret in an expression is in a string, or is a key in hex.
    const lines = /['"$]|0x/.test(written) ? redact(written) : written;
    const safe = UNTIDY.test(lines) ? lines.replace(LINE_COMMENT_OR_BLANKS, " ") : lines;
    const text =
      safe.length > QUOTE_WIDTH || end - start > written.length ? `${safe.slice(0, QUOTE_WIDTH - 1)}…` : safe;
    this.lastQuote = { start, end, text };
    return text;
  }

  /** The line that holds `start`, and under it carets that mark the text up to `end`. */
  excerpt(start: number, end: number): string {
    const from = Math.max(0, start - CONTEXT_WIDTH);
    const rest = this.text.slice(start, start + 4 * EXCERPT_WIDTH).split(/[\r\n]/, 1)[0] ?? "";
    const lastLine = (text: string): string => {
      const safe = redact(text);
      const line = safe.slice(Math.max(safe.lastIndexOf("\n"), safe.lastIndexOf("\r")) + 1);
      return line.replace(/\s/g, " ").trimStart();
    };
    const before = this.text.slice(from, start);
    const whole = lastLine(before + rest);
    const column = Math.min(lastLine(before).length, whole.length);
    const cut = Math.max(0, column - EXCERPT_WIDTH * 0.6);
    const shown = whole.slice(cut, cut + EXCERPT_WIDTH).trimEnd();
    const width = Math.max(1, Math.min(end - start, shown.length - (column - cut)));
    return `${shown}\n${" ".repeat(column - cut)}${"^".repeat(width)}`;
  }

  private starts(): number[] {
    if (this.lineStarts) return this.lineStarts;
    const text = this.text;
    const ending = text.includes("\n") ? "\n" : "\r";
    const starts = [0];
    for (let at = text.indexOf(ending); at >= 0; at = text.indexOf(ending, at + 1)) starts.push(at + 1);
    this.lineStarts = starts;
    return starts;
  }

  private lineIndex(offset: number): number {
    const starts = this.starts();
    let low = 0;
    let high = starts.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] as number) <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}
