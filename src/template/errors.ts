// Why a template cannot be rendered, or not in full.

import type { RenderCause } from "../model/causes/template.ts";

export interface Reason {
  readonly cause: RenderCause;
  /** A clause for the user, such as "it raises an error". */
  readonly message: string;
}

/** A reason, with the line of the file that met it. */
export interface TemplateProblem extends Reason {
  readonly line: number;
}

const LIMITS = {
  work: "it runs for too long",
  depth: "its macros call each other too deeply",
  size: "it is too large to render",
  branches: "it has too many unknown conditions to try every branch",
} as const;

export class TemplateError extends Error implements Reason {
  override readonly cause: RenderCause;
  readonly line: number | undefined;

  constructor(cause: RenderCause, message: string, line?: number) {
    super(message);
    this.cause = cause;
    this.line = line;
  }

  /** `reached` is where the rendering had got to, for an error that has no line of its own. */
  at(reached: number): TemplateProblem {
    return { cause: this.cause, message: this.message, line: this.line || reached };
  }
}

export function syntaxError(message: string, line?: number): TemplateError {
  return new TemplateError({ type: "template-syntax" }, message, line);
}

/** For a template that is well formed, and does something that has no result. */
export function fault(message: string): TemplateError {
  return new TemplateError({ type: "template-fault" }, message);
}

export function pastLimit(limit: keyof typeof LIMITS): TemplateError {
  return new TemplateError({ type: "template-limit", limit }, LIMITS[limit]);
}
