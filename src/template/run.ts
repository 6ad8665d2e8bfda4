// One rendering of a template, with the macros that it calls.

import { Engine } from "./engine.ts";
import { variable } from "./expression.ts";
import { Handles } from "./handles.ts";
import { TemplateError } from "./pieces.ts";
import { arithmetic, FILTERS, FUNCTIONS, methodOf } from "./python.ts";
import type { Template } from "./template.ts";
import {
  type Callable,
  isGiven,
  isTrue,
  itemsOf,
  native,
  own,
  quoted,
  resetBudget,
  Thing,
  textOf,
  Undefined,
  Unknown,
  type Value,
} from "./values.ts";

export type Globals = (name: string) => Value | undefined;
/** The outcome to try for a test that cannot be decided. */
export type Chooser = (question: string) => boolean;

/** A call that has returned or failed runs on in minijinja, with every helper doing nothing. */
interface Frame {
  outcome?: { readonly value: Value } | { readonly error: unknown };
}

const MAX_DEPTH = 60;

let current: Run;

export class Run {
  /** What it could not know, and the first line that needed it. */
  readonly problems = new Map<string, number>();
  readonly handles = new Handles();
  readonly choose: Chooser;
  /** In the outermost template. */
  line = 1;
  /** How many unknown values have gone to operators, and the text of the last. */
  doubts = 0;
  lastDoubt = "";
  private readonly frames: Frame[] = [];

  constructor(choose: Chooser) {
    this.choose = choose;
    resetBudget();
  }

  /** Gives what the template returns, or else what it prints. */
  render(
    template: Template,
    globals: Globals,
    args: readonly Value[] = [],
    named: ReadonlyMap<string, Value> = new Map(),
  ): Value {
    if (this.frames.length >= MAX_DEPTH) throw new TemplateError("its macros call each other too deeply");
    const frame: Frame = {};
    const context = this.contextOf(template, globals, args, named, frame);
    const [outer, { doubts }] = [current, this];
    current = this;
    let printed = "";
    try {
      printed = engine.render(template, context, this.frames.push(frame) - 1);
    } catch (error) {
      frame.outcome ??= { error };
    } finally {
      this.frames.pop();
      current = outer;
      // A macro has decided its own tests, so they cast no doubt on one around its call.
      this.doubts = doubts;
    }
    if (frame.outcome && "error" in frame.outcome) throw frame.outcome.error;
    return frame.outcome ? frame.outcome.value : printed;
  }

  /** Runs a helper for the innermost template. */
  guarded<Result>(work: () => Result): Result | null {
    const frame = this.frames.at(-1) as Frame;
    try {
      return frame.outcome ? null : work();
    } catch (error) {
      frame.outcome ??= { error };
      return null;
    }
  }

  at(line: number): true {
    if (this.frames.length === 1 && line > 0) this.line = line;
    return true;
  }

  note(problem: string): void {
    if (!this.problems.has(problem)) this.problems.set(problem, this.line);
  }

  /** Call it where a value shapes the result. */
  use<Used extends Value>(value: Used): Used {
    if (value instanceof Unknown && value.reason) this.note(value.reason);
    const text = value instanceof Unknown ? value.text : value;
    if (typeof text === "string" && text.includes("{{ ")) [this.doubts, this.lastDoubt] = [this.doubts + 1, text];
    return value;
  }

  private contextOf(
    { names, parameters }: Template,
    globals: Globals,
    args: readonly Value[],
    named: ReadonlyMap<string, Value>,
    frame: Frame,
  ): Record<string, unknown> {
    const leave = (value: Value = null): null => {
      frame.outcome ??= { value };
      return null;
    };
    const locals = new Map<string, Value | undefined>([
      ["return", native("data", leave)],
      ["caller", named.get("caller") ?? new Undefined("caller")],
      ["varargs", args.slice(parameters.length)],
      ["kwargs", new Map([...named].filter(([key]) => !parameters.some(({ name }) => name === key)))],
    ]);
    parameters.forEach(({ name, hasDefault }, at) => {
      const given = at < args.length ? args[at] : named.get(name);
      locals.set(name, given === undefined && !hasDefault ? new Undefined(name) : given);
    });
    const context: Record<string, unknown> = {};
    for (const name of names) {
      const value = locals.has(name)
        ? locals.get(name)
        : (globals(name) ?? own(FUNCTIONS, name) ?? new Undefined(name));
      if (value !== undefined) context[variable(name)] = this.handles.give(value);
    }
    return context;
  }
}

/** Python looks for a method first after a dot, and for an item first in brackets. */
export function attributeOf(of: Value, key: Value, prefersItem = false): Value {
  if (of instanceof Unknown) return new Unknown(`${of.expression}.${textOf(key)}`, of.reason);
  if (key instanceof Unknown) return key;
  const name = textOf(key);
  if (of instanceof Thing) {
    const found = of.attribute(name);
    return found === undefined
      ? new Unknown(`${of.name}.${name}`, `it uses ${of.name}.${name}, which only dbt has`)
      : found;
  }
  const isSequence = typeof key === "number" && (Array.isArray(of) || typeof of === "string");
  const item = of instanceof Map ? of.get(key) : isSequence ? of.at(key) : undefined;
  const found = prefersItem && item !== undefined ? item : (methodOf(of, name) ?? item);
  return found === undefined ? new Undefined(of instanceof Undefined ? `${of.name}.${name}` : name) : found;
}

function invoke(callee: Value, flat: readonly Value[]): Value {
  const args: Value[] = [];
  const named = new Map<string, Value>();
  for (let at = 0; at < flat.length; at += 2) {
    const [keyword, value = null] = flat.slice(at, at + 2) as [string, Value];
    if (keyword === "") args.push(value);
    else if (keyword === "*") args.push(...itemsOf(value));
    else if (keyword === "**") for (const key of itemsOf(value)) named.set(textOf(key), attributeOf(value, key, true));
    else named.set(keyword, value);
  }
  const run = callee instanceof Thing ? callee.call : callee;
  if (typeof run === "function") return run(args, named);
  // The arguments stay in sight, since they may name columns. A placeholder can hold no dictionary's braces.
  const flattened = (value: Value): Value =>
    value instanceof Map || Array.isArray(value) ? itemsOf([...value.values()]).map(flattened) : value;
  const written = (): string => [...args, ...named.values()].map((arg) => quoted(flattened(arg))).join(", ");
  if (run instanceof Unknown) return new Unknown(`${run.expression}(${run.reason ? written() : ""})`, run.reason);
  if (!(run instanceof Undefined)) throw new TemplateError("it calls something that is no macro");
  const problem = `it calls ${run.name}, which is not in the project or its installed packages`;
  current.note(problem);
  return new Unknown(`${run.name}(${written()})`, problem);
}

function unpacked(value: Value, count: number): unknown[] {
  const items = value instanceof Unknown ? new Array<Value>(count).fill(value) : itemsOf(value);
  return items.map((item) => current.handles.give(item));
}

/** A helper that takes and gives values. */
function onValues(work: (...args: Value[]) => Value): (...args: unknown[]) => unknown {
  return raw((...args) => current.handles.give(work(...args)));
}

/** A helper that takes values, and whose result minijinja gets as it is. */
function raw(work: (...args: Value[]) => unknown): (...args: unknown[]) => unknown {
  return (...args) => current.guarded(() => work(...args.map((arg) => current.handles.take(arg))));
}

function test(holds: (value: Value) => boolean): (value: unknown) => boolean {
  return (value) => current.guarded(() => holds(current.handles.take(value))) ?? false;
}

const isSequence = test((value) => typeof value === "string" || Array.isArray(value) || value instanceof Map);

const engine = new Engine({
  functions: {
    at: raw((line) => current.at(Number(line))),
    doubts: () => current.doubts,
    keep: onValues((value) => value),
    missing: onValues(() => new Undefined("")),
    dictionary: onValues((...entries) => new Map(entries as [Value, Value][])),
    caller_of: onValues((text) => () => text),
    attribute: onValues((of, key) => attributeOf(of, key)),
    item: onValues((of, key) => attributeOf(of, key, true)),
    assign: raw((of, key, value) => void (of instanceof Map && of.set(key, value))),
    calculate: onValues((operator, left, right) => arithmetic(textOf(operator), current.use(left), current.use(right))),
    concatenate: onValues((...parts) => parts.map((part) => textOf(current.use(part))).join("")),
    print: raw((line, value) => current.at(Number(line)) && textOf(current.use(value))),
    call: onValues((line, callee, args) => current.at(Number(line)) && invoke(callee, args as Value[])),
    filter: onValues((name, value, args) =>
      value instanceof Unknown ? value : invoke(own(FILTERS, textOf(name))?.(value) as Callable, args as Value[]),
    ),
    // In a list, so that an empty one can stand for undefined.
    open: raw((value) =>
      value instanceof Undefined ? [] : [current.handles.copy(value, (leaf) => current.use(leaf))],
    ),
    unpack: raw((value, count) => unpacked(current.use(value), Number(count))),
    each: raw((line, value, count) => {
      current.at(Number(line));
      if (value instanceof Unknown)
        current.note(value.reason ?? `it loops over ${value.expression}, which has no value`);
      return itemsOf(value).map((item) => (count === 1 ? current.handles.give(item) : unpacked(item, Number(count))));
    }),
    decide: raw((key, isNegated, doubtsBefore, value) => {
      if (value instanceof Unknown) current.use(value);
      const isCertain = current.doubts === doubtsBefore || !(value instanceof Unknown || typeof value === "boolean");
      // Once it is decided, a test around it need not be.
      current.doubts = Number(doubtsBefore);
      // After a problem the result is partial whatever is chosen, so all such tests go the same way.
      const question = current.problems.size > 0 ? "" : `${current.lastDoubt} ${key}`;
      return isCertain ? isTrue(value) : current.choose(question) !== isNegated;
    }),
  },
  tests: {
    iterable: isSequence,
    sequence: isSequence,
    string: test((value) => typeof value === "string" || value instanceof Unknown),
    mapping: test((value) => value instanceof Map || value instanceof Thing),
    callable: test((value) => typeof value === "function" || (value instanceof Thing && isGiven(value.call))),
  },
});
