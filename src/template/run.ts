// One rendering of a template, with the macros that it calls: what it could not know, and where it has got to.

import { getOrAdd } from "../model/collections.ts";
import { pastLimit, type Reason, type TemplateProblem } from "./errors.ts";
import type { JinjaExpression } from "./tree.ts";
import { resetBudget, textOf, Unknown, type Value } from "./values.ts";

/** The outcome to try for a test that cannot be decided. One question has one answer, at whatever `place` it is asked. */
export type Chooser = (question: string, place?: object) => boolean;

const MAX_DEPTH = 60;

export class Rendering {
  readonly choose: Chooser;
  /** The line that the outermost template has got to. */
  line = 1;
  /** How many templates and macros are running. */
  depth = 0;
  /** The unknown values that it has tested, as they print. */
  readonly tested = new Set<string>();
  /** True once it has used a value that the SQL cannot be right without. */
  private isPartial = false;
  private readonly byMessage = new Map<string, TemplateProblem>();

  constructor(choose: Chooser) {
    this.choose = choose;
    resetBudget();
  }

  /** What it could not know, each with the first line that needed it. */
  get notes(): TemplateProblem[] {
    return [...this.byMessage.values()];
  }

  note({ cause, message }: Reason): void {
    getOrAdd(this.byMessage, message, () => ({ cause, message, line: this.line }));
  }

  /** Call it where a value shapes the result. */
  use<Used extends Value>(value: Used): Used {
    if (value instanceof Unknown && value.reason) {
      this.note(value.reason);
      this.isPartial = true;
    }
    return value;
  }

  /** A test that rests on something unknown is tried both ways. The same test of the same thing always agrees. */
  decide(test: JinjaExpression, unknown: string): boolean {
    this.tested.add(unknown);
    // A partial result stays partial whatever is chosen, so from then on all such tests go the same way.
    return this.isPartial ? this.choose("") : this.choose(textOf(unknown + JSON.stringify(test)), test);
  }

  /** Call it where no placeholder can stand for a value. `action` is what the template does with it: "loops over". */
  need(value: Value | undefined, action: string): void {
    if (!(value instanceof Unknown) || this.use(value).reason) return;
    const name = value.expression;
    this.note({ cause: { type: "unknown-value", name }, message: `it ${action} ${name}, which has no value` });
  }

  /** Runs a template or a macro from within the current line. */
  nested<Result>(work: () => Result): Result {
    if (this.depth >= MAX_DEPTH) throw pastLimit("depth");
    const { line } = this;
    this.depth++;
    const result = work();
    this.depth--;
    this.line = line;
    return result;
  }
}
