// Cutting a template into text and tags, and finding its named blocks.

export interface Piece {
  /** `print` is `{{ … }}`. Any other word is a statement's first. */
  readonly kind: "text" | "print" | (string & {});
  /** The text, or what stands in the tag after its first word. */
  readonly body: string;
  readonly line: number;
}

/** `{% macro name(…) %}` or `{% snapshot name %}`, up to its end tag. */
export interface Block {
  readonly name: string;
  readonly head: Piece;
  readonly pieces: readonly Piece[];
}

/** A template that cannot be read or run. */
export class TemplateError extends Error {
  readonly line: number | undefined;

  constructor(message: string, line?: number) {
    super(message);
    this.line = line;
  }
}

/** The template itself refuses to go on, as it might in dbt. */
export class RaisedError extends TemplateError {}

const OPENER = /\{([{%#])([-+]?)/g;
const INSIDE_TAG = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|%\}|[{}]/gs;
const END_OF_RAW = /\{%[-+]?\s*endraw\s*[-+]?%\}/g;

/** Comments are dropped, and the white space that `{%-` and `-%}` ask to have trimmed. */
export function piecesOf(template: string): Piece[] {
  const text = template.replace(/\r\n?/g, "\n");
  const pieces: Piece[] = [];
  let [line, counted, from, trims] = [1, 0, 0, false];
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
    if (end < 0) throw new TemplateError(`{${sort} is never closed`, lineAt(open.index));
    trims = end > start && text[end - 1] === "-";
    from = end + 2;
    const body = text.slice(start, end).replace(/[-+]$/, "").trim();
    const word = sort === "%" ? (/^\w*/.exec(body)?.[0] ?? "") : "";
    if (word === "raw") {
      const close = next(END_OF_RAW, text, from);
      if (!close) throw new TemplateError("{% raw %} is never closed", lineAt(open.index));
      addText(close.index, close[0][2] === "-");
      [from, trims] = [close.index + close[0].length, close[0].endsWith("-%}")];
    } else if (sort !== "#")
      pieces.push({ kind: sort === "{" ? "print" : word, body: body.slice(word.length), line: lineAt(open.index) });
  }
  addText(text.length, false);
  return pieces;
}

function next(pattern: RegExp, text: string, from: number): RegExpExecArray | null {
  pattern.lastIndex = from;
  return pattern.exec(text);
}

/** Braces inside a tag may be a dictionary's, or stand in a string. */
function endOfTag(text: string, start: number, isStatement: boolean): number {
  let depth = 0;
  for (let found = next(INSIDE_TAG, text, start); found; found = INSIDE_TAG.exec(text)) {
    if (found[0] === "{") depth++;
    else if (isStatement ? found[0] === "%}" : depth === 0 && text.startsWith("}}", found.index)) return found.index;
    else if (found[0] === "}") depth--;
  }
  return -1;
}

/** The outermost blocks of one kind. */
export function blocksOf(pieces: readonly Piece[], kind: "macro" | "snapshot"): Block[] {
  const blocks: Block[] = [];
  const open: number[] = [];
  pieces.forEach((piece, at) => {
    if (piece.kind === kind) open.push(at);
    const start = piece.kind === `end${kind}` ? open.pop() : undefined;
    if (start === undefined || open.length > 0) return;
    const head = pieces[start] as Piece;
    blocks.push({ name: /\w+/.exec(head.body)?.[0] ?? "", head, pieces: pieces.slice(start + 1, at) });
  });
  if (open[0] !== undefined) throw new TemplateError(`{% ${kind} %} is never closed`, pieces[open[0]]?.line);
  return blocks;
}
