// Cutting a template into text and tags, and finding its named blocks.

import { syntaxError } from "./errors.ts";

export interface Piece {
  /** `print` is `{{ … }}`, and `unclosed` a tag with no end. Any other word is a statement's first. */
  readonly kind: "text" | "print" | "unclosed" | (string & {});
  /** The text, or what stands in the tag after its first word. */
  readonly body: string;
  readonly line: number;
}

/** `{% macro name(…) %}`, `{% snapshot name %}` or `{% docs name %}`, up to its end tag. */
export interface NamedBlock {
  readonly name: string;
  readonly head: Piece;
  /** What stands between the head and the end tag. */
  readonly pieces: readonly Piece[];
  /** The same, with the head and the end tag. */
  readonly whole: readonly Piece[];
}

const OPENER = /\{([{%#])([-+]?)/g;
const INSIDE_TAG = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|%\}|\{[{%]?|\}/gs;
const END_OF_RAW = /\{%[-+]?\s*endraw\s*[-+]?%\}/g;

export function hasTags(text: string): boolean {
  return next(OPENER, text, 0) !== null;
}

/** Comments are dropped, and the white space that `{%-` and `-%}` ask to have trimmed. */
export function piecesOf(template: string, firstLine = 1): Piece[] {
  const text = template.replace(/\r\n?/g, "\n");
  const pieces: Piece[] = [];
  let [line, counted, from, trims] = [firstLine, 0, 0, false];
  const lineAt = (offset: number): number => {
    for (; counted < offset; counted++) if (text.charCodeAt(counted) === 10) line++;
    return line;
  };
  const addText = (end: number, trimsEnd: boolean): void => {
    const started = trims ? text.slice(from, end).trimStart() : text.slice(from, end);
    const body = trimsEnd ? started.trimEnd() : started;
    if (body !== "") pieces.push({ kind: "text", body, line: lineAt(end - started.length) });
  };
  for (let open = next(OPENER, text, 0); open; open = next(OPENER, text, from)) {
    const [opener, sort, control] = open;
    addText(open.index, control === "-");
    const start = open.index + opener.length;
    const end = sort === "#" ? text.indexOf("#}", start) : endOfTag(text, start, sort === "%");
    if (end < 0) {
      // An unclosed tag is taken to stop where the next tag starts, so that the rest can still be searched.
      from = sort === "#" ? text.length : (next(OPENER, text, start)?.index ?? text.length);
      pieces.push({ kind: "unclosed", body: text.slice(open.index, from), line: lineAt(open.index) });
      continue;
    }
    trims = end > start && text[end - 1] === "-";
    from = end + 2;
    const body = text.slice(start, end).replace(/[-+]$/, "").trim();
    const word = sort === "%" ? (/^\w*/.exec(body)?.[0] ?? "") : "";
    if (word === "raw") {
      const close = next(END_OF_RAW, text, from);
      if (!close) return [...pieces, { kind: "unclosed", body: text.slice(open.index), line: lineAt(open.index) }];
      addText(close.index, close[0][2] === "-");
      [from, trims] = [close.index + close[0].length, close[0].endsWith("-%}")];
    } else if (sort !== "#")
      pieces.push({ kind: sort === "{" ? "print" : word, body: body.slice(word.length), line: lineAt(open.index) });
  }
  addText(text.length, false);
  return pieces;
}

export function requireClosedTags(pieces: readonly Piece[]): void {
  const unclosed = pieces.find(({ kind }) => kind === "unclosed");
  if (unclosed) throw syntaxError(`${unclosed.body.slice(0, 2)} is never closed`, unclosed.line);
}

function next(pattern: RegExp, text: string, from: number): RegExpExecArray | null {
  pattern.lastIndex = from;
  return pattern.exec(text);
}

/** Braces inside a tag may be a dictionary's, or stand in a string. The start of another tag cannot be inside it. */
function endOfTag(text: string, start: number, isStatement: boolean): number {
  let depth = 0;
  for (let found = next(INSIDE_TAG, text, start); found; found = INSIDE_TAG.exec(text)) {
    if (found[0] === "{{" || found[0] === "{%") break;
    if (found[0] === "{") depth++;
    else if (isStatement ? found[0] === "%}" : depth === 0 && text.startsWith("}}", found.index)) return found.index;
    else if (found[0] === "}") depth--;
  }
  return -1;
}

/** The outermost blocks of one kind. */
export function blocksOf(pieces: readonly Piece[], kind: "macro" | "snapshot" | "docs"): NamedBlock[] {
  requireClosedTags(pieces);
  const blocks: NamedBlock[] = [];
  const open: number[] = [];
  pieces.forEach((piece, at) => {
    if (piece.kind === kind) open.push(at);
    const start = piece.kind === `end${kind}` ? open.pop() : undefined;
    if (start === undefined || open.length > 0) return;
    const head = pieces[start] as Piece;
    const whole = pieces.slice(start, at + 1);
    blocks.push({ name: /[\p{L}\d_]+/u.exec(head.body)?.[0] ?? "", head, pieces: whole.slice(1, -1), whole });
  });
  if (open[0] !== undefined) throw syntaxError(`{% ${kind} %} is never closed`, pieces[open[0]]?.line);
  return blocks;
}
