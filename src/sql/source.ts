import { redact } from "../text/secrets/redact.ts";

const EXCERPT_WIDTH = 100;
const QUOTE_WIDTH = 240;
const UNTIDY = /[\n\r\t]| {2}/;
const LINE_COMMENT_OR_BLANKS = /(?:\s|--[^\n'"]*\n){2,}|[\n\r\t]/g;

/** SQL text, and the way from an offset in it to a line of the file it came from. */
export class Source {
  readonly text: string;
  /** Maps a line of `text` to a line of the file, for SQL that was rendered or taken out of a string. */
  private readonly toFileLine: (line: number) => number;
  private lineStarts: number[] | undefined;
  /** The edges of one expression ask for it one after another. */
  private lastQuote = { start: 0, end: 0, text: "" };

  constructor(text: string, toFileLine: (line: number) => number = (line) => line) {
    this.text = text;
    this.toFileLine = toFileLine;
  }

  lineAt(offset: number): number {
    return this.toFileLine(this.lineIndex(offset) + 1);
  }

  /** SQL that stood in a string at `offset`. With `keepsLines`, its line breaks are the file's own. */
  embed(text: string, offset: number, keepsLines: boolean): Source {
    const first = this.lineIndex(offset);
    return new Source(text, (line) => this.toFileLine(first + (keepsLines ? line : 1)));
  }

  /** A piece of the text as one line of evidence. */
  quote(start: number, end: number): string {
    if (start === this.lastQuote.start && end === this.lastQuote.end) return this.lastQuote.text;
    const written = this.text.slice(start, Math.min(end, start + 8 * QUOTE_WIDTH));
    const line = UNTIDY.test(written) ? written.replace(LINE_COMMENT_OR_BLANKS, " ") : written;
    // A secret in an expression is in a string.
    const safe = line.includes("'") || line.includes('"') || line.includes("$") ? redact(line) : line;
    const text =
      safe.length > QUOTE_WIDTH || end - start > written.length ? `${safe.slice(0, QUOTE_WIDTH - 1)}…` : safe;
    this.lastQuote = { start, end, text };
    return text;
  }

  /** The line that holds `start`, and under it carets that mark the text up to `end`. */
  excerpt(start: number, end: number): string {
    const lineStart = this.starts()[this.lineIndex(start)] ?? 0;
    const from = Math.max(lineStart, start - 4 * EXCERPT_WIDTH);
    const line = this.text.slice(from, start + 4 * EXCERPT_WIDTH).split(/[\r\n]/, 1)[0] ?? "";
    const tidy = (text: string): string => redact(text).replace(/\s/g, " ").trimStart();
    const whole = tidy(line);
    const column = Math.min(tidy(line.slice(0, start - from)).length, whole.length);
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
