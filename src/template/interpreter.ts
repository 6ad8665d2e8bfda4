// Runs a template's tree. A template reaches only the values that it is given, and never an object of the host.

import { append } from "../model/collections.ts";
import { fault, syntaxError, TemplateError } from "./errors.ts";
import { applyFilter, applyTest, unknownsIn } from "./filters.ts";
import { arithmetic, attributeOf, sliceOf } from "./operators.ts";
import { parseTemplate } from "./parse-template.ts";
import type { NamedBlock, Piece } from "./pieces.ts";
import { FUNCTIONS } from "./python.ts";
import { joinedText, type Output, type Rendered, renderedFrom } from "./rendered.ts";
import type { Rendering } from "./run.ts";
import type { CallArgument, JinjaExpression, JinjaStatement, Loop, MacroDefinition, Template } from "./tree.ts";
import {
  type Callable,
  isTrue,
  itemsOf,
  own,
  quoted,
  spend,
  Thing,
  textOf,
  Undefined,
  Unknown,
  type Value,
} from "./values.ts";

export type Globals = (name: string) => Value | undefined;
/** The text for a `{{ … }}`, from its value and from what is written between the braces. */
export type Printer = (value: Value, written: string) => string;

const MAX_KEYS_TRIED = 8;

type Exit = "break" | "continue" | undefined;

interface JinjaScope {
  readonly names: Map<string, Value>;
  readonly outer?: JinjaScope;
}

/** Thrown by dbt's `return(value)`, and caught at the end of the macro. */
export class Returned {
  readonly value: Value;

  constructor(value: Value) {
    this.value = value;
  }
}

/** An interpreter runs one template, or one call of a macro from another file. */
export class Interpreter {
  private readonly run: Rendering;
  private readonly globals: Globals;
  private readonly print: Printer;
  /** Only the outermost template's lines are those of the file that is being read. */
  private readonly isOutermost: boolean;
  private readonly top: JinjaScope = { names: new Map() };

  constructor(run: Rendering, globals: Globals, print: Printer = textOf) {
    this.run = run;
    this.globals = globals;
    this.print = print;
    this.isOutermost = run.depth === 0;
  }

  render(pieces: readonly Piece[], firstLine: number): Rendered {
    const outputs: Output[] = [];
    const returned = this.returning(() => void this.execute(parseTemplate(pieces), this.top, outputs));
    return returned === undefined ? renderedFrom(outputs, firstLine) : { text: textOf(returned), lines: [firstLine] };
  }

  /** The value of a template that is one `{{ … }}`, and the text of any other. */
  valueOf(pieces: readonly Piece[]): Value {
    const template = parseTemplate(pieces);
    const [only] = template;
    return this.returning(() =>
      only?.kind === "print" && template.length === 1
        ? this.evaluate(only.value, this.top)
        : this.capture(template, this.top),
    );
  }

  /** Calls a macro of another file. */
  call({ name, whole }: NamedBlock, ...[args, named]: Parameters<Callable>): Value {
    try {
      this.execute(parseTemplate(whole), this.top, []);
    } catch (error) {
      // The error's line is in that other file.
      throw error instanceof TemplateError && error.line ? syntaxError(`${error.message} in the macro ${name}`) : error;
    }
    const macro = this.top.names.get(name) as Callable;
    // Within the macro, its name is looked up like any other, since the project may have its own version.
    this.top.names.clear();
    return macro(args, named);
  }

  private returning<Result>(work: () => Result): Result | Value {
    return this.run.nested(() => {
      const { depth } = this.run;
      try {
        return work();
      } catch (error) {
        if (!(error instanceof Returned)) throw error;
        this.run.depth = depth;
        return error.value;
      }
    });
  }

  private capture(body: Template, outer: JinjaScope): string {
    const outputs: Output[] = [];
    this.execute(body, inside(outer), outputs);
    return joinedText(outputs);
  }

  private execute(body: Template, scope: JinjaScope, outputs: Output[]): Exit {
    for (const statement of body) {
      if (this.isOutermost && statement.line > 0) this.run.line = statement.line;
      const exit = this.step(statement, scope, outputs);
      if (exit) return exit;
    }
    return undefined;
  }

  private step(statement: JinjaStatement, scope: JinjaScope, outputs: Output[]): Exit {
    const { line } = statement;
    switch (statement.kind) {
      case "text":
        return void outputs.push({ text: textOf(statement.text), line, isVerbatim: true });
      case "print": {
        const text = this.print(this.run.use(this.evaluate(statement.value, scope)), statement.written);
        return void outputs.push({ text, line, isVerbatim: false });
      }
      case "set":
        return void this.bind(statement.names, this.evaluate(statement.value, scope), scope);
      case "update": {
        const [target, value] = [this.lookUp(statement.name, scope), this.evaluate(statement.value, scope)];
        return void (target instanceof Map && target.set(statement.key, value));
      }
      case "if":
        return this.execute(this.holds(statement.test, scope) ? statement.body : statement.otherwise, scope, outputs);
      case "for":
        return this.loop(statement, scope, outputs);
      case "scope":
        return this.execute(statement.body, inside(scope), outputs);
      case "other-template": {
        const { tag } = statement;
        const message = `{% ${tag} %} brings in another file, which was not read`;
        return void this.run.note({ cause: { type: "other-template", tag }, message });
      }
      default:
        return statement.kind;
    }
  }

  private loop({ names, items: list, test, body, otherwise }: Loop, outer: JinjaScope, outputs: Output[]): Exit {
    const given = this.evaluate(list, outer);
    this.run.need(given, "loops over");
    // An unknown list may be empty.
    const isEmpty = given instanceof Unknown && otherwise.length > 0 && this.run.decide(list, given.text);
    const scopeOf = (item: Value): JinjaScope => this.bind(names, item, inside(outer));
    const items = isEmpty ? [] : itemsOf(given).filter((item) => !test || this.holds(test, scopeOf(item)));
    for (const [at, item] of items.entries()) {
      const scope = scopeOf(item);
      scope.names.set("loop", loopAt(at, items));
      if (this.execute(body, scope, outputs) === "break") break;
    }
    return items.length === 0 ? this.execute(otherwise, inside(outer), outputs) : undefined;
  }

  private bind(names: readonly string[], value: Value, scope: JinjaScope): JinjaScope {
    const parts = names.length < 2 ? [value] : value instanceof Unknown ? names.map(() => value) : itemsOf(value);
    if (parts.length < names.length) throw fault("it sets more names than it has values");
    for (const [at, name] of names.entries()) scope.names.set(name, parts[at] ?? null);
    return scope;
  }

  private lookUp(name: string, { names, outer }: JinjaScope): Value {
    if (names.has(name)) return names.get(name) ?? null;
    if (outer) return this.lookUp(name, outer);
    const found = this.globals(name);
    // A global is looked up once, so that a change to a global list lasts.
    names.set(name, found === undefined ? (own(FUNCTIONS, name) ?? new Undefined(name)) : found);
    return names.get(name) ?? null;
  }

  private evaluate(expression: JinjaExpression, scope: JinjaScope): Value {
    const value = (inner: JinjaExpression): Value => this.evaluate(inner, scope);
    spend(1);
    switch (expression.kind) {
      case "constant":
        return expression.value;
      case "name":
        return this.lookUp(expression.name, scope);
      case "list":
        return expression.items.map(value);
      case "dictionary":
        return new Map(expression.entries.map(([key, item]) => [value(key), value(item)]));
      case "attribute":
      case "item": {
        const of = value(expression.of);
        const key = this.keyIn(of, value(expression.key), expression);
        return attributeOf(of, key, expression.kind === "item");
      }
      case "slice":
        return sliceOf(value(expression.of), expression.bounds.map(value));
      case "call":
        return this.invoke(value(expression.of), ...this.arguments(expression.args, scope));
      case "filter":
        return applyFilter(expression.name, value(expression.of), ...this.arguments(expression.args, scope));
      case "test": {
        const [of, [other = null]] = [value(expression.of), this.arguments(expression.args, scope)[0]];
        const doubt = unknownsIn(expression.name, of, other)
          .map((unknown) => this.run.use(unknown))
          .at(-1);
        return doubt ? this.run.decide(expression, textOf(doubt)) : applyTest(expression.name, of, other);
      }
      case "arithmetic":
        return arithmetic(
          expression.operator,
          this.run.use(value(expression.left)),
          this.run.use(value(expression.right)),
        );
      case "and":
      case "or": {
        const left = value(expression.left);
        return left instanceof Unknown || isTrue(left) === (expression.kind === "or") ? left : value(expression.right);
      }
      case "not":
        return !this.holds(expression.of, scope);
      case "choice": {
        const taken = this.holds(expression.test, scope) ? expression.chosen : expression.otherwise;
        return taken ? value(taken) : Undefined.OMITTED;
      }
      case "capture":
        return this.capture(expression.body, scope);
      case "macro":
        return this.macro(expression, scope);
    }
  }

  /** `tables[target.name]` is a branch too: an unknown key is tried as each key of a small dictionary. */
  private keyIn(of: Value, key: Value, place: JinjaExpression): Value {
    if (!(of instanceof Map && key instanceof Unknown) || key.reason || of.size > MAX_KEYS_TRIED) return key;
    const isChosen = (each: Value, at: number): boolean =>
      at === of.size - 1 || this.run.decide(place, `${key.text} ${textOf(each)}`);
    return [...of.keys()].find(isChosen) ?? key;
  }

  private holds(test: JinjaExpression, scope: JinjaScope): boolean {
    if (test.kind === "and") return this.holds(test.left, scope) && this.holds(test.right, scope);
    if (test.kind === "or") return this.holds(test.left, scope) || this.holds(test.right, scope);
    const value = this.run.use(this.evaluate(test, scope));
    return value instanceof Unknown ? this.run.decide(test, value.text) : isTrue(value);
  }

  private arguments(written: readonly CallArgument[], scope: JinjaScope): Parameters<Callable> {
    const args: Value[] = [];
    const named = new Map<string, Value>();
    for (const { keyword, value: expression } of written) {
      const value = this.evaluate(expression, scope);
      if (keyword === "") args.push(value);
      else if (keyword === "*") append(args, itemsOf(value));
      else if (keyword === "**")
        for (const key of itemsOf(value)) named.set(textOf(key), attributeOf(value, key, true));
      else named.set(keyword, value);
    }
    return [args, named];
  }

  private invoke(callee: Value, ...[args, named]: Parameters<Callable>): Value {
    const called = callee instanceof Thing ? callee.call : callee;
    if (typeof called === "function") return called(args, named);
    // The arguments stay in sight, since they may name columns. A placeholder can hold no dictionary's braces.
    const flattened = (value: Value): Value =>
      value instanceof Map || Array.isArray(value) ? itemsOf([...value.values()]).map(flattened) : value;
    const written = (): string => [...args, ...named.values()].map((arg) => quoted(flattened(arg))).join(", ");
    if (called instanceof Unknown) {
      if (named.has("caller") && !called.reason)
        throw fault(`it hands a block to ${called.expression}, which has no value`);
      return new Unknown(`${called.expression}(${called.reason ? written() : ""})`, called.reason);
    }
    if (!(called instanceof Undefined)) throw fault("it calls something that is no macro");
    const message = `it calls ${called.name}, which is not in the project or its installed packages`;
    const cause = { type: "unknown-macro", macro: called.name } as const;
    return this.run.use(new Unknown(`${called.name}(${written()})`, { cause, message }));
  }

  private macro({ parameters, body }: MacroDefinition, outer: JinjaScope): Callable {
    return (args, named) => {
      const scope = inside(outer);
      const others = new Map(named);
      for (const [at, { name, fallback }] of parameters.entries()) {
        const given = at < args.length ? args[at] : named.get(name);
        scope.names.set(
          name,
          given !== undefined ? given : fallback ? this.evaluate(fallback, scope) : new Undefined(name),
        );
        others.delete(name);
      }
      if (others.delete("caller")) scope.names.set("caller", named.get("caller") ?? null);
      for (const [name, rest] of [
        ["varargs", args.slice(parameters.length)],
        ["kwargs", others],
      ] as const)
        if (!scope.names.has(name)) scope.names.set(name, rest as Value);
      return this.returning(() => this.capture(body, scope));
    };
  }
}

function inside(outer: JinjaScope): JinjaScope {
  return { names: new Map(), outer };
}

/** Jinja's `loop`. */
function loopAt(at: number, items: readonly Value[]): Thing {
  const { length } = items;
  const item = (index: number): Value => (index in items ? (items[index] ?? null) : Undefined.OMITTED);
  return new Thing("loop", {
    index: at + 1,
    index0: at,
    revindex: length - at,
    revindex0: length - at - 1,
    first: at === 0,
    last: at === length - 1,
    length,
    previtem: item(at - 1),
    nextitem: item(at + 1),
    cycle: (args) => args[at % args.length] ?? null,
  });
}
