// From a template's pieces to its tree.

import { getOrAdd } from "../model/collections.ts";
import { syntaxError } from "./errors.ts";
import { TagParser } from "./parse-expression.ts";
import { type Piece, requireClosedTags } from "./pieces.ts";
import type { JinjaExpression, JinjaStatement, MacroDefinition, Template } from "./tree.ts";

const parsed = new WeakMap<readonly Piece[], Template>();

/** A template is parsed once, however often it is rendered. */
export function parseTemplate(pieces: readonly Piece[]): Template {
  return getOrAdd(parsed, pieces, () => new TemplateParser(pieces).all());
}

class TemplateParser {
  private readonly pieces: readonly Piece[];
  private at = 0;
  private openLoops = 0;

  constructor(pieces: readonly Piece[]) {
    requireClosedTags(pieces);
    this.pieces = pieces;
  }

  all(): Template {
    const body: JinjaStatement[] = [];
    while (this.at < this.pieces.length) body.push(this.statement());
    return body;
  }

  /** The statements up to the end tag of `opening`, or up to one of its `branches`, and that tag. */
  private until(opening: Piece, ...branches: readonly string[]): [body: Template, closing: Piece] {
    const body: JinjaStatement[] = [];
    for (let piece = this.pieces[this.at]; piece; piece = this.pieces[this.at]) {
      if (piece.kind === `end${opening.kind}` || branches.includes(piece.kind)) {
        this.at++;
        return [body, piece];
      }
      body.push(this.statement());
    }
    throw syntaxError(`{% ${opening.kind} %} is never closed`, opening.line);
  }

  private body(opening: Piece): Template {
    return this.until(opening)[0];
  }

  private statement(): JinjaStatement {
    const piece = this.pieces[this.at++] as Piece;
    const { kind, body: written, line } = piece;
    if (kind === "text") return { kind: "text", line, text: written };
    const tag = new TagParser(written, line);
    const statement = this.tagged(piece, tag);
    if (statement.kind !== "other-template") tag.expect("");
    return statement;
  }

  private tagged(piece: Piece, tag: TagParser): JinjaStatement {
    const { body: written, line } = piece;
    const kind: string = piece.kind;
    switch (kind) {
      case "print":
        return { kind, line, written, value: tag.tuple() };
      case "do":
        return { kind: "set", line, names: [], value: tag.tuple() };
      case "set":
        return this.assignment(piece, tag);
      case "if":
        return this.branches(piece, tag);
      case "for":
        return this.loop(piece, tag);
      case "break":
      case "continue":
        if (this.openLoops === 0) throw syntaxError("it leaves a loop that it is not in", line);
        return { kind, line };
      case "with":
        return { kind: "scope", line, body: [...tag.list("", () => binding(tag)), ...this.body(piece)] };
      case "block":
        while (tag.token !== "") tag.name();
        return { kind: "scope", line, body: this.body(piece) };
      case "filter":
        return { kind: "print", line, written, value: tag.filter({ kind: "capture", body: this.body(piece) }) };
      case "macro":
        return { kind: "set", line, names: [tag.name()], value: this.macro(piece, tag) };
      case "call": {
        const [caller, call] = [{ keyword: "caller", value: this.macro(piece, tag) }, tag.value()];
        if (call.kind !== "call") throw syntaxError("{% call %} calls nothing", line);
        return { kind: "print", line, written, value: { ...call, args: [...call.args, caller] } };
      }
      case "include":
      case "import":
      case "from":
      case "extends":
        return { kind: "other-template", line, tag: kind };
      default:
        throw syntaxError(`unexpected {% ${kind} %}`, line);
    }
  }

  /** `tag` is the `if` itself or one of its `elif`s. */
  private branches(opening: Piece, tag: TagParser): JinjaStatement {
    const test = tag.value();
    // As in Python, a colon may follow.
    tag.accept(":");
    tag.expect("");
    const [body, next] = this.until(opening, "elif", "else");
    const otherwise =
      next.kind === "elif"
        ? [this.branches(opening, new TagParser(next.body, next.line))]
        : this.otherwise(opening, next);
    return { kind: "if", line: tag.line, test, body, otherwise };
  }

  private loop(opening: Piece, tag: TagParser): JinjaStatement {
    const names = targets(tag);
    tag.expect("in");
    const [items, test] = [tag.logic(), tag.accept("if") ? tag.value() : null];
    tag.accept(":");
    this.openLoops++;
    const [body, next] = this.until(opening, "else");
    this.openLoops--;
    return { kind: "for", line: tag.line, names, items, test, body, otherwise: this.otherwise(opening, next) };
  }

  private otherwise(opening: Piece, next: Piece): Template {
    return next.kind === "else" ? this.body(opening) : [];
  }

  private assignment(opening: Piece, tag: TagParser): JinjaStatement {
    const [{ line }, names, key] = [tag, targets(tag), tag.accept(".") ? tag.name() : undefined];
    const value: JinjaExpression = tag.accept("=")
      ? tag.tuple()
      : tag.filtered({ kind: "capture", body: this.body(opening) });
    return key === undefined
      ? { kind: "set", line, names, value }
      : { kind: "update", line, name: names[0], key, value };
  }

  private macro(opening: Piece, tag: TagParser): MacroDefinition {
    const parameters = tag.accept("(")
      ? tag.list(")", () => ({ name: tag.name(), fallback: tag.accept("=") ? tag.value() : null }))
      : [];
    return { kind: "macro", parameters, body: this.body(opening) };
  }
}

/** `a`, `a, b` or `(a, b)` */
function targets(tag: TagParser): [string, ...string[]] {
  const isEnclosed = tag.accept("(");
  const names: [string, ...string[]] = [tag.name()];
  while (tag.accept(",")) names.push(tag.name());
  if (isEnclosed) tag.expect(")");
  return names;
}

function binding(tag: TagParser): JinjaStatement {
  const names = targets(tag);
  tag.expect("=");
  return { kind: "set", line: tag.line, names, value: tag.value() };
}
