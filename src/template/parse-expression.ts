// The grammar of what stands inside one tag.

import { wordSet } from "../model/collections.ts";
import { syntaxError } from "./errors.ts";
import type { CallArgument, JinjaExpression } from "./tree.ts";

const TOKEN =
  /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\d[\d_]*(?:\.\d+)?(?:[eE][-+]?\d+)?|[\p{L}_][\p{L}\d_]*|\*\*|\/\/|[=!<>]=|\S/gsu;
const NAME = /^[\p{L}_]/u;
const STRING = /^['"]./s;
const CONSTANTS = new Map(
  Object.entries({ true: true, True: true, false: false, False: false, none: null, None: null }),
);
const COMPARISONS = wordSet("== != < > <= >= in not");
/** Loosest first. */
const OPERATORS = ["+ -", "~", "* / // %", "**"].map(wordSet);
const KEYWORDS = wordSet("and or not in is if else recursive");
const ESCAPES: Readonly<Record<string, string>> = {
  n: "\n",
  t: "\t",
  r: "\r",
  "\n": "",
  "\\": "\\",
  "'": "'",
  '"': '"',
};

export class TagParser {
  readonly tokens: readonly RegExpExecArray[];
  readonly line: number;
  /** The index of the next token. */
  at = 0;

  constructor(source: string, line: number) {
    this.tokens = [...source.matchAll(TOKEN)];
    this.line = line;
  }

  /** Empty at the tag's end. */
  get token(): string {
    return this.tokens[this.at]?.[0] ?? "";
  }

  accept(token: string): boolean {
    if (this.token !== token) return false;
    this.at++;
    return true;
  }

  expect(token: string): void {
    if (!this.accept(token)) this.fail();
  }

  name(): string {
    return NAME.test(this.token) ? this.take() : this.fail();
  }

  /** Items with commas between them, up to a closing token. */
  list<Item>(closer: string, item: () => Item): Item[] {
    const items: Item[] = [];
    while (!this.accept(closer)) {
      items.push(item());
      if (this.token !== closer) this.expect(",");
    }
    return items;
  }

  /** One value, or a tuple without its parentheses. */
  tuple(closer = ""): JinjaExpression {
    const items = this.list(closer, () => this.value());
    const [only] = items;
    return only && items.length === 1 && this.tokens[this.at - 2]?.[0] !== "," ? only : { kind: "list", items };
  }

  value(): JinjaExpression {
    let chosen = this.logic();
    while (this.accept("if"))
      chosen = { kind: "choice", chosen, test: this.logic(), otherwise: this.accept("else") ? this.value() : null };
    return chosen;
  }

  /** A value with no `if` after it. */
  logic(kind: "or" | "and" = "or"): JinjaExpression {
    const operand = (): JinjaExpression => (kind === "or" ? this.logic("and") : this.comparison());
    let left = operand();
    while (this.accept(kind)) left = { kind, left, right: operand() };
    return left;
  }

  /** None where no parenthesis follows. */
  args(): CallArgument[] {
    if (!this.accept("(")) return [];
    return this.list(")", () => {
      const isNamed = this.tokens[this.at + 1]?.[0] === "=";
      const keyword = isNamed ? this.name() : this.token === "*" || this.token === "**" ? this.take() : "";
      if (isNamed) this.expect("=");
      return { keyword, value: this.value() };
    });
  }

  /** The filters and tests that follow a value. */
  filtered(of: JinjaExpression): JinjaExpression {
    if (this.accept("|")) return this.filter(of);
    if (!this.accept("is")) return of;
    const [isNegated, name] = [this.accept("not"), this.name().toLowerCase()];
    const isBare = /^[\w'"[]/.test(this.token) && !KEYWORDS.has(this.token);
    const args = isBare ? [{ keyword: "", value: this.chain() }] : this.args();
    return this.filtered(negated({ kind: "test", of, name, args }, isNegated));
  }

  filter(of: JinjaExpression): JinjaExpression {
    return this.filtered({ kind: "filter", of, name: this.name(), args: this.args() });
  }

  /** `a < b < c` is `a < b and b < c`. */
  private comparison(): JinjaExpression {
    if (this.accept("not")) return { kind: "not", of: this.comparison() };
    let of = this.arithmetic(0);
    let all: JinjaExpression | undefined;
    while (COMPARISONS.has(this.token)) {
      const operator = this.take();
      if (operator === "not") this.expect("in");
      const name = operator === "not" ? "in" : operator === "!=" ? "==" : operator;
      const value = this.arithmetic(0);
      const test = negated({ kind: "test", of, name, args: [{ keyword: "", value }] }, name !== operator);
      [all, of] = [all ? { kind: "and", left: all, right: test } : test, value];
    }
    return all ?? of;
  }

  private arithmetic(level: number): JinjaExpression {
    const operators = OPERATORS[level];
    if (!operators) return this.filtered(this.signed());
    let left = this.arithmetic(level + 1);
    while (operators.has(this.token))
      left = { kind: "arithmetic", left, operator: this.take(), right: this.arithmetic(level + 1) };
    return left;
  }

  private signed(): JinjaExpression {
    if (this.token !== "-" && this.token !== "+") return this.chain();
    return { kind: "arithmetic", left: constant(0), operator: this.take(), right: this.signed() };
  }

  /** A value with its attributes, subscripts and calls. */
  private chain(): JinjaExpression {
    let of = this.primary();
    for (;;) {
      if (this.accept("."))
        of = { kind: "attribute", of, key: /^\d/.test(this.token) ? this.primary() : constant(this.name()) };
      else if (this.accept("[")) of = this.subscript(of);
      else if (this.token === "(") of = { kind: "call", of, args: this.args() };
      else return of;
    }
  }

  private subscript(of: JinjaExpression): JinjaExpression {
    const bound = (): JinjaExpression => (this.token === ":" || this.token === "]" ? constant(null) : this.value());
    const key = bound();
    const bounds = [key];
    while (this.accept(":")) bounds.push(bound());
    this.expect("]");
    return bounds.length === 1 ? { kind: "item", of, key } : { kind: "slice", of, bounds };
  }

  private primary(): JinjaExpression {
    if (STRING.test(this.token)) {
      let text = "";
      while (STRING.test(this.token)) text += unescaped(this.take());
      return constant(text);
    }
    if (/^\d/.test(this.token)) return constant(Number(this.take().replaceAll("_", "")));
    if (CONSTANTS.has(this.token)) return constant(CONSTANTS.get(this.take()) ?? null);
    if (this.accept("(")) return this.tuple(")");
    if (this.accept("[")) return { kind: "list", items: this.list("]", () => this.value()) };
    if (this.accept("{")) return { kind: "dictionary", entries: this.list("}", () => this.entry()) };
    return { kind: "name", name: this.name() };
  }

  private entry(): [JinjaExpression, JinjaExpression] {
    const key = this.value();
    this.expect(":");
    return [key, this.value()];
  }

  private take(): string {
    return this.tokens[this.at++]?.[0] ?? "";
  }

  private fail(): never {
    // A string could be a credential.
    const found = this.token === "" ? "end of a tag" : /^['"]/.test(this.token) ? "string" : this.token;
    throw syntaxError(`unexpected ${found}`, this.line);
  }
}

function constant(value: null | boolean | number | string): JinjaExpression {
  return { kind: "constant", value };
}

function negated(of: JinjaExpression, isNegated: boolean): JinjaExpression {
  return isNegated ? { kind: "not", of } : of;
}

/** Python leaves an unknown escape as it is, which regular expressions rely on. */
function unescaped(literal: string): string {
  return literal
    .slice(1, -1)
    .replace(/\\(u[\da-f]{4}|.)/gis, (whole, code: string) =>
      code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? whole),
    );
}
