// Rewrites a Jinja expression so that calls, attributes and containers go through the helpers of engine.ts.

import { wordSet } from "../model/collections.ts";
import { TemplateError } from "./pieces.ts";
import { FILTERS } from "./python.ts";

/** Code for minijinja. A `handle` may give a stand-in for a value of ours, which operators cannot use as it is. */
interface Code {
  readonly text: string;
  readonly handle?: boolean;
}

/** What a template's tags share. */
export interface Symbols {
  /** Every name that it reads. */
  readonly names: Set<string>;
  /** Macros that it defines for itself, which minijinja calls. */
  readonly macros: Set<string>;
}

const TOKEN =
  /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\d[\d_]*(?:\.\d+)?(?:e[-+]?\d+)?|[\p{L}_][\p{L}\d_]*|\*\*|\/\/|[=!<>]=|\S/gsu;
const NAME = /^[\p{L}_]/u;
const CONSTANTS = wordSet("true false none True False None");
const COMPARISONS = wordSet("== != < > <= >= in not");
const PRODUCTS = wordSet("* / // %");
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

/** The prefix keeps a template's names from reaching minijinja's functions, or ours. */
export function variable(name: string): string {
  return `v_${name}`;
}

export function opened({ text, handle }: Code): string {
  return handle ? `open(${text})[0]` : text;
}

export class Expressions {
  private readonly tokens: readonly string[];
  private readonly line: number;
  private readonly symbols: Symbols;
  private at = 0;

  constructor(source: string, line: number, symbols: Symbols) {
    this.tokens = source.match(TOKEN) ?? [];
    this.line = line;
    this.symbols = symbols;
  }

  get token(): string {
    return this.tokens[this.at] ?? "";
  }

  accept(token: string): boolean {
    if (this.token !== token) return false;
    this.at++;
    return true;
  }

  /** The empty token is the tag's end. */
  expect(token: string): void {
    if (!this.accept(token)) this.fail();
  }

  name(): string {
    return NAME.test(this.token) ? (this.tokens[this.at++] as string) : this.fail();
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
  tuple(closer = ""): Code {
    const items = this.list(closer, () => this.value());
    const isOne = items.length === 1 && this.tokens[this.at - 2] !== ",";
    return isOne ? (items[0] as Code) : call("keep", `[${items.map(({ text }) => text).join(", ")}]`);
  }

  value(): Code {
    let code = this.logic(false);
    while (this.accept("if")) {
      const condition = this.condition();
      code = {
        text: `(${code.text} if ${condition} else ${this.accept("else") ? this.value().text : "missing()"})`,
        handle: true,
      };
    }
    return code;
  }

  condition(): string {
    const start = this.at;
    const { text } = this.logic(true);
    if (this.token !== "if") return text;
    this.at = start;
    return this.decided(this.value(), start).text;
  }

  /** With `tests`, only its truth counts. */
  logic(tests: boolean): Code {
    const first = this.negation(tests);
    let text = "";
    while (this.token === "and" || this.token === "or") text += ` ${this.name()} ${opened(this.negation(tests))}`;
    return text === "" ? first : { text: `(${opened(first)}${text})` };
  }

  /** Keyword and value in turn. The keyword is empty for a positional argument, and `*` or `**` for a spread. */
  args(): string[] {
    return this.list(")", () => {
      const isNamed = this.tokens[this.at + 1] === "=";
      const keyword = isNamed ? this.name() : this.accept("*") ? "*" : this.accept("**") ? "**" : "";
      if (isNamed) this.expect("=");
      return `"${keyword}", ${this.value().text}`;
    });
  }

  /** A value with its attributes, subscripts and calls. `extra` is one more argument for the last call. */
  chain(extra: readonly string[] = []): Code {
    let code = this.primary();
    for (;;) {
      if (this.accept(".")) {
        const key = /^\d/.test(this.token) ? this.tokens[this.at++] : `"${this.name()}"`;
        code = call("attribute", code.text, `${key}`);
      } else if (this.accept("[")) code = this.subscript(code);
      else if (this.accept("(")) {
        const args = [...this.args(), ...(this.token === "" ? extra : [])];
        code = call("call", `${this.line}`, code.text, `[${args.join(", ")}]`);
      } else return code;
    }
  }

  private negation(tests: boolean): Code {
    if (this.accept("not")) return { text: `(not ${this.negation(true).text})` };
    const start = this.at;
    const first = this.sum();
    let text = "";
    while (COMPARISONS.has(this.token)) {
      const operator = this.tokens[this.at++];
      text += ` ${operator}${operator === "not" && this.accept("in") ? " in" : ""} ${opened(this.sum())}`;
    }
    if (text !== "") return this.decided({ text: opened(first) + text }, start);
    return tests ? this.decided(first, start) : first;
  }

  /** A test that rests on something unknown is tried both ways. `a == b` and `a != b` share a key, so that they agree. */
  private decided({ text }: Code, start: number): Code {
    const tokens = this.tokens.slice(start, this.at);
    const isNegated = tokens.includes("!=") || tokens.includes("not");
    const key = tokens.map((token) => (token === "!=" ? "==" : token === "not" ? "" : token)).join("");
    return { text: `decide(${JSON.stringify(key)}, ${isNegated}, doubts(), ${text})` };
  }

  private sum(): Code {
    let code = this.concatenation();
    while (this.token === "+" || this.token === "-")
      code = call("calculate", `"${this.tokens[this.at++]}"`, code.text, this.concatenation().text);
    return code;
  }

  private concatenation(): Code {
    const parts = [this.product()];
    while (this.accept("~")) parts.push(this.product());
    return parts.length === 1 ? (parts[0] as Code) : call("concatenate", ...parts.map(({ text }) => text));
  }

  private product(): Code {
    let code = this.filtered();
    if (this.accept("**")) code = { text: `(${opened(code)} ** ${opened(this.filtered())})` };
    while (PRODUCTS.has(this.token))
      code = call("calculate", `"${this.tokens[this.at++]}"`, code.text, this.filtered().text);
    return code;
  }

  private filtered(): Code {
    this.accept("+");
    let code = this.accept("-") ? call("calculate", '"-"', "0", this.chain().text) : this.chain();
    for (;;) {
      if (this.accept("|")) code = this.filter(code);
      else if (this.accept("is")) {
        const test = `${this.accept("not") ? "not " : ""}${this.name().replace("None", "none")}`;
        const isBare = /^[\w'"[]/.test(this.token) && !KEYWORDS.has(this.token);
        code = {
          text: `(${opened(code)} is ${test}${isBare ? `(${opened(this.chain())})` : this.nativeArgs(opened)})`,
        };
      } else return code;
    }
  }

  private filter(code: Code): Code {
    const name = this.name();
    if (!Object.hasOwn(FILTERS, name)) return { text: `(${opened(code)}|${name}${this.nativeArgs(opened)})` };
    return call("filter", `"${name}"`, code.text, `[${this.accept("(") ? this.args().join(", ") : ""}]`);
  }

  /** The arguments, if there are any, of something that minijinja calls itself. */
  private nativeArgs(pass: (code: Code) => string, keyword = (name: string): string => name): string {
    if (!this.accept("(")) return "";
    const args = this.list(")", () => {
      const name = this.tokens[this.at + 1] === "=" ? `${keyword(this.name())}=` : "";
      if (name !== "") this.expect("=");
      return name + pass(this.value());
    });
    return `(${args.join(", ")})`;
  }

  private subscript(of: Code): Code {
    const bound = (): Code | null => (this.token === ":" || this.token === "]" ? null : this.value());
    const bounds = [bound()];
    while (this.accept(":")) bounds.push(bound());
    this.expect("]");
    if (bounds.length === 1) return call("item", of.text, (bounds[0] ?? this.fail()).text);
    return { text: `${opened(of)}[${bounds.map((code) => (code ? opened(code) : "")).join(":")}]` };
  }

  private primary(): Code {
    const { token } = this;
    if (/^(?:'.*'|".*")$/s.test(token)) {
      let text = "";
      while (/^['"]./s.test(this.token)) text += unescaped(this.tokens[this.at++] as string);
      return { text: JSON.stringify(text) };
    }
    if (/^\d/.test(token) || CONSTANTS.has(token)) return { text: (this.tokens[this.at++] as string).toLowerCase() };
    if (this.accept("(")) return this.tuple(")");
    if (this.accept("[")) return call("keep", `[${this.list("]", () => this.value().text).join(", ")}]`);
    if (this.accept("{")) return call("dictionary", ...this.list("}", () => this.entry()));
    const name = this.name();
    const passed = ({ text }: Code): string => `keep(${text})`;
    if (name === "loop")
      return { text: `loop${this.accept(".") ? `.${this.name()}` : ""}${this.nativeArgs(passed)}`, handle: true };
    if (this.symbols.macros.has(name)) return { text: variable(name) + this.nativeArgs(passed, variable) };
    this.symbols.names.add(name);
    return { text: variable(name), handle: true };
  }

  private entry(): string {
    const key = this.value().text;
    this.expect(":");
    return `[${key}, ${this.value().text}]`;
  }

  private fail(): never {
    // A string could be a credential.
    const found = this.token === "" ? "end of a tag" : /^['"]/.test(this.token) ? "string" : this.token;
    throw new TemplateError(`unexpected ${found}`, this.line);
  }
}

function call(helper: string, ...args: readonly string[]): Code {
  return { text: `${helper}(${args.join(", ")})`, handle: true };
}

/** Python leaves an unknown escape as it is, which regular expressions rely on. */
function unescaped(literal: string): string {
  return literal
    .slice(1, -1)
    .replace(/\\(u[\da-f]{4}|.)/gis, (whole, code: string) =>
      code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? whole),
    );
}
