// Rewrites a Jinja template so that it renders without the values that nobody gave us.

import { wordSet } from "../../model/collections.ts";
import { lineMark } from "../../template/line-marks.ts";

/** An outcome for each unknown condition that matters. */
export type Choices = Map<string, boolean>;

export interface Problem {
  readonly line: number;
  readonly reason: string;
}

export interface Plan {
  /** Tests `unknown_conditions[n]` wherever the original tested something unknown. */
  readonly template: string;
  readonly conditions: readonly string[];
  /** For each branch of an unknown condition, the choices that lead into it. */
  readonly branches: readonly Choices[];
  /** The text of each `{{ … }}` that has no value, by the number in its mark. */
  readonly placeholders: readonly string[];
  readonly problems: readonly Problem[];
}

/** Private-use characters around a number: `L` marks a line of the file, `P` a placeholder. */
export const MARK = /\uE000([LP])(\d+)\uE001/g;
export const TAG =
  /\{#[\s\S]*?(?:#\}|$)|\{%[-+]?\s*raw\s*[-+]?%\}[\s\S]*?(?:endraw\s*[-+]?%\}|$)|\{([{%])([-+]?)([\s\S]*?)(?:([-+]?)[}%]\}|$)/g;

const BUILT_IN =
  wordSet(`true false none True False None and or not in is if else loop range dict namespace caller varargs
  kwargs recursive`);
const STRING = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/g;
/** A name that is no attribute, filter, test or keyword argument. */
const ROOT_NAME = /(?<![\w.]|\|\s{0,9}|\bis\s{1,9}(?:not\s{1,9})?)[A-Za-z_]\w*(?!\w|\s*=[^=])/g;
const OTHER_FILES = wordSet("include import from extends");

interface OpenIf {
  /** What must hold to be in the current branch, and to get past it. */
  inside: Choices;
  readonly past: Choices;
}

export class Planner {
  private readonly known: Set<string>;
  private readonly conditions: string[] = [];
  private readonly branches: Choices[] = [];
  private readonly placeholders: string[] = [];
  private readonly problems: Problem[] = [];
  private readonly open: OpenIf[] = [];
  private line = 1;

  constructor(known: Iterable<string>) {
    this.known = new Set([...BUILT_IN, ...known]);
  }

  plan(text: string): Plan {
    let template = "";
    let from = 0;
    for (const match of text.matchAll(TAG)) {
      const [whole, opener, before, body = "", after = ""] = match;
      template += this.marked(text.slice(from, match.index));
      if (opener === undefined) template += whole;
      else if (opener === "{")
        template += `{{${before} "${lineMark(this.line)}" }}{{ ${this.output(body.trim())} ${after}}}`;
      else template += `{%${before} ${this.statement(body.trim())} ${after}%}`;
      this.line += whole.split("\n").length - 1;
      from = match.index + whole.length;
    }
    template += this.marked(text.slice(from));
    const { conditions, branches, placeholders, problems } = this;
    return { template, conditions, branches, placeholders, problems };
  }

  /** The mark goes after a line's indent, so that `{%-` still trims it. */
  private marked(text: string): string {
    const lines = text.split("\n").map((line, at) => line.replace(/\S/, (first) => lineMark(this.line + at) + first));
    this.line += lines.length - 1;
    return lines.join("\n");
  }

  private isKnown(expression: string): boolean {
    return (expression.replace(STRING, "''").match(ROOT_NAME) ?? []).every((name) => this.known.has(name));
  }

  private output(expression: string): string {
    if (/^config\s*\(/.test(expression) && !this.known.has("config")) return '""';
    const placeholder = `"\uE000P${this.placeholders.push(`{{ ${expression.replace(/[{}]/g, "").replace(/\s+/g, " ").slice(0, 200)} }}`) - 1}\uE001"`;
    return this.isKnown(expression) ? `(${expression}) | default(${placeholder})` : placeholder;
  }

  private statement(body: string): string {
    const [, word = "", rest = ""] = /^(\w*)\s*([\s\S]*)$/.exec(body) ?? [];
    switch (word) {
      case "if":
        this.open.push({ inside: new Map(), past: new Map(this.open.at(-1)?.inside) });
        return `if ${this.condition(rest)}`;
      case "elif":
        return `elif ${this.condition(rest)}`;
      case "else":
        this.enter(new Map(this.open.at(-1)?.past));
        return body;
      case "endif":
      case "endfor":
        this.open.pop();
        return body;
      case "for":
        this.open.push({ inside: new Map(this.open.at(-1)?.inside), past: new Map(this.open.at(-1)?.inside) });
        return this.loop(body, rest);
      case "set":
      case "with":
        return this.assignment(word, rest);
      case "macro":
        for (const name of rest.replace(STRING, "").match(/\w+/g) ?? []) this.known.add(name);
        return body;
      default:
        if (OTHER_FILES.has(word))
          this.problems.push({ line: this.line, reason: `{% ${word} %} brings in another file, which was not read` });
        return OTHER_FILES.has(word) || (word === "do" && !this.isKnown(rest)) ? "set nothing = none" : body;
    }
  }

  private condition(expression: string): string {
    const chain = this.open.at(-1);
    if (!chain) return expression;
    if (this.isKnown(expression)) {
      this.enter(new Map(chain.past));
      return expression;
    }
    // `is_init()` and `not is_init()` must agree.
    const [, negation, positive = expression] = /^(not\s+)?([\w.]+(?:\([^()]*\))?)$/.exec(expression) ?? [];
    if (!this.conditions.includes(positive)) this.conditions.push(positive);
    this.enter(new Map(chain.past).set(positive, !negation));
    chain.past.set(positive, Boolean(negation));
    return `${negation ?? ""}unknown_conditions[${this.conditions.indexOf(positive)}]`;
  }

  private enter(choices: Choices): void {
    const chain = this.open.at(-1);
    if (chain) chain.inside = choices;
    this.branches.push(choices);
  }

  /** A loop over an unknown list runs once, with its variables unknown. */
  private loop(body: string, rest: string): string {
    const [, targets = "", list = ""] = /^([\w\s,()]*?)\s+in\s+([\s\S]*)$/.exec(rest) ?? [];
    const names = targets.match(/\w+/g) ?? [];
    for (const name of names) this.known.add(name);
    if (this.isKnown(list)) return body;
    for (const name of names) this.known.delete(name);
    return "for once in [1]";
  }

  private assignment(word: string, rest: string): string {
    const [targets = "", ...value] = rest.split("=");
    const isKnown = this.isKnown(value.join("="));
    for (const name of targets.match(/(?<!\.)\b\w+/g) ?? []) isKnown ? this.known.add(name) : this.known.delete(name);
    return isKnown ? `${word} ${rest}` : `${word} nothing = none`;
  }
}
