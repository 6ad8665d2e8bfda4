// Rewrites a template of dbt's Jinja as one that minijinja can run.

import { Expressions, type Symbols, variable } from "./expression.ts";
import { lineMark } from "./line-marks.ts";
import { type Block, type Piece, TemplateError } from "./pieces.ts";

export interface Template {
  readonly source: string;
  /** Every name that it reads. */
  readonly names: readonly string[];
  /** A macro's. One that has a default gives it to itself. */
  readonly parameters: readonly { readonly name: string; readonly hasDefault: boolean }[];
}

interface OpenBlock {
  readonly kind: string;
  /** What its end tag becomes. */
  readonly ending: string;
  /** The tests of `break` and `continue` that are open in its current branch. */
  guards: number;
  /** A `break` or `continue` stands inside it. */
  exits: boolean;
}

/** What they print is a value, which must not hold marks. */
const CAPTURES = /^(?:set|call|macro|filter)$/;
const [RUNNING, CONTINUING, BROKEN] = [0, 1, 2];

/** With `marked`, each line of the result says which line of the file it came from. */
export function templateOf(pieces: readonly Piece[], marked = false): Template {
  return new Rewriter(pieces, marked).template();
}

export function macroTemplate({ head, pieces }: Block): Template {
  return new Rewriter(pieces, false).template(head);
}

/** A template that gives the value of its only `{{ … }}`, and not that value's text. */
export function valueTemplate(pieces: readonly Piece[]): Template {
  const [only] = pieces;
  return templateOf(
    only?.kind === "print" && pieces.length === 1 ? [{ ...only, body: `return((${only.body}))` }] : pieces,
  );
}

class Rewriter {
  private readonly pieces: readonly Piece[];
  private readonly marked: boolean;
  private readonly hasExits: boolean;
  private readonly symbols: Symbols = { names: new Set(), macros: new Set() };
  private readonly open: OpenBlock[] = [];

  constructor(pieces: readonly Piece[], marked: boolean) {
    this.pieces = pieces;
    this.marked = marked;
    this.hasExits = pieces.some(({ kind }) => kind === "break" || kind === "continue");
  }

  template(head?: Piece): Template {
    const parameters = head ? this.signature(new Expressions(head.body, head.line, this.symbols)).parameters : [];
    let source = "";
    for (const { name, fallback } of parameters)
      if (fallback)
        source += `{% if ${variable(name)} is undefined %}{% set ${variable(name)} = keep(${fallback}) %}{% endif %}`;
    for (const piece of this.pieces) source += piece.kind === "text" ? this.text(piece) : this.tag(piece);
    if (this.open[0]) throw new TemplateError(`{% ${this.open[0].kind} %} is never closed`);
    return {
      source,
      names: [...this.symbols.names],
      parameters: parameters.map(({ name, fallback }) => ({ name, hasDefault: fallback !== undefined })),
    };
  }

  private marks(): boolean {
    return this.marked && !this.open.some(({ kind }) => CAPTURES.test(kind));
  }

  private text({ body, line }: Piece): string {
    const lines = this.marks()
      ? body.split("\n").map((text, at) => (text.trim() ? lineMark(line + at) + text : text))
      : [body];
    return body.includes("{") ? `{{ ${JSON.stringify(lines.join("\n"))} }}` : lines.join("\n");
  }

  private tag(piece: Piece): string {
    const code = new Expressions(piece.body, piece.line, this.symbols);
    const { kind, line } = piece;
    switch (kind) {
      case "print":
        return `${this.marks() ? lineMark(line) : ""}{{ print(${line}, ${code.tuple().text}) }}`;
      case "do":
        return `{% set ignored = ${code.tuple().text} %}`;
      case "if":
        return this.begin(kind, `{% if at(${line}) and ${code.condition()} %}`);
      case "elif":
        return `${this.endBranch()}{% elif at(${line}) and ${code.condition()} %}`;
      case "else":
        return `${this.endBranch()}{% else %}`;
      case "for":
        return this.loop(code, line);
      case "break":
      case "continue":
        return this.exit(kind === "break" ? BROKEN : CONTINUING, line);
      case "set":
        return this.assignment(code);
      case "with":
        return this.begin(kind, `{% with ${code.list("", () => this.binding(code)).join(", ")} %}`);
      case "filter":
        return this.begin(kind, `{% filter ${piece.body} %}`);
      case "call": {
        const result = code.chain(['"caller", caller_of(captured)']).text;
        return this.begin(kind, "{% set captured %}", `{% endset %}{{ print(${line}, ${result}) }}`);
      }
      case "macro": {
        const { name, parameters } = this.signature(code);
        this.symbols.macros.add(name);
        const list = parameters.map(({ name, fallback }) => variable(name) + (fallback ? `=${fallback}` : ""));
        return this.begin(kind, `{% macro ${variable(name)}(${list.join(", ")}) %}`);
      }
      default:
        return this.end(piece);
    }
  }

  private begin(kind: string, opening: string, ending = `{% end${kind} %}`): string {
    this.open.push({ kind, ending, guards: 0, exits: false });
    return opening;
  }

  private end({ kind, line }: Piece): string {
    const guards = this.endBranch();
    const block = this.open.pop();
    if (!block || kind !== `end${block.kind}`) throw new TemplateError(`unexpected {% ${kind} %}`, line);
    return guards + block.ending + (block.exits && block.kind !== "for" ? this.guard() : "");
  }

  private endBranch(): string {
    const block = this.open.at(-1);
    const ends = "{% endif %}".repeat(block?.guards ?? 0);
    if (block) block.guards = 0;
    return ends;
  }

  private loop(code: Expressions, line: number): string {
    const isEnclosed = code.accept("(");
    const targets = code.list(isEnclosed ? ")" : "in", () => variable(code.name()));
    if (isEnclosed) code.expect("in");
    const items = `each(${line}, ${code.logic(false).text}, ${targets.length})`;
    const head = `{% for ${targets.join(", ")} in ${items}${code.accept("if") ? ` if ${code.condition()}` : ""} %}`;
    code.expect("");
    if (!this.hasExits) return this.begin("for", head);
    // minijinja-js has no loop controls, so what follows one is put under a test.
    const state = `exit_${this.open.length}`;
    const resume = `{% if ${state}.now == ${CONTINUING} %}{% set ${state}.now = ${RUNNING} %}{% endif %}`;
    return this.begin("for", `{% set ${state} = namespace(now=${RUNNING}) %}${head}${resume}`) + this.guard();
  }

  private loopState(): string {
    return `exit_${this.open.findLastIndex(({ kind }) => kind === "for")}.now`;
  }

  private exit(state: number, line: number): string {
    if (!this.open.some(({ kind }) => kind === "for"))
      throw new TemplateError("it leaves a loop that it is not in", line);
    return `{% set ${this.loopState()} = ${state} %}${this.guard()}`;
  }

  private guard(): string {
    const block = this.open.at(-1) as OpenBlock;
    block.guards++;
    block.exits = true;
    return `{% if ${this.loopState()} == ${RUNNING} %}`;
  }

  private assignment(code: Expressions): string {
    const isEnclosed = code.accept("(");
    const targets = [code.name()];
    if (code.accept(".")) {
      const assign = `{% set ignored = assign(${variable(targets[0] as string)}, "${code.name()}",`;
      if (code.accept("=")) return `${assign} ${code.tuple().text}) %}`;
      return this.begin("set", "{% set captured %}", `{% endset %}${assign} captured) %}`);
    }
    while (code.accept(",")) targets.push(code.name());
    if (isEnclosed) code.expect(")");
    const names = targets.map(variable).join(", ");
    if (!code.accept("=")) return this.begin("set", `{% set ${names}${code.accept("|") ? `|${code.name()}` : ""} %}`);
    const { text } = code.tuple();
    return targets.length === 1
      ? `{% set ${names} = keep(${text}) %}`
      : `{% set (${names}) = unpack(${text}, ${targets.length}) %}`;
  }

  private binding(code: Expressions): string {
    const name = variable(code.name());
    code.expect("=");
    return `${name} = keep(${code.value().text})`;
  }

  private signature(code: Expressions): { name: string; parameters: { name: string; fallback: string | undefined }[] } {
    const name = code.name();
    code.expect("(");
    const parameters = code.list(")", () => ({
      name: code.name(),
      fallback: code.accept("=") ? code.value().text : undefined,
    }));
    return { name, parameters };
  }
}
