// minijinja, which runs the control flow, operators and most filters in a sandbox.

import { createRequire } from "node:module";
import type * as MiniJinja from "minijinja-js";
import { TemplateError } from "./pieces.ts";
import type { Template } from "./template.ts";

/** Functions and tests for templates. They must not throw, since that would corrupt the WebAssembly's memory. */
export interface Helpers {
  readonly functions: Readonly<Record<string, (...args: never[]) => unknown>>;
  readonly tests: Readonly<Record<string, (value: unknown) => boolean>>;
}

const FUEL = 5_000_000;
const require = createRequire(import.meta.url);

export class Engine {
  private readonly helpers: Helpers;
  /** One for each depth of calls, because an environment takes no new template while it renders. */
  private levels: { readonly environment: MiniJinja.Environment; readonly names: WeakMap<Template, string> }[] = [];
  private added = 0;

  constructor(helpers: Helpers) {
    this.helpers = helpers;
  }

  render(template: Template, context: Readonly<Record<string, unknown>>, depth: number): string {
    this.levels[depth] ??= { environment: this.newEnvironment(), names: new WeakMap() };
    const { environment, names } = this.levels[depth];
    try {
      if (!names.has(template)) {
        environment.addTemplate(String(++this.added), template.source);
        names.set(template, String(this.added));
      }
      return environment.renderTemplate(names.get(template) as string, context);
    } catch (error) {
      const { name, message } = error as Error;
      if (name === "Error" && / \(in \d+:\d+\)/.test(message))
        throw new TemplateError(message.replace(/ \(in \d+:\d+\).*/s, ""));
      // It ran out of memory or stack, and its state cannot be trusted. The next template gets a new instance.
      delete require.cache[require.resolve("minijinja-js")];
      this.levels = [];
      throw new TemplateError("it is too large to render");
    }
  }

  private newEnvironment(): MiniJinja.Environment {
    const environment = new (require("minijinja-js") as typeof MiniJinja).Environment();
    environment.fuel = FUEL;
    environment.debug = false;
    environment.keepTrailingNewline = true;
    environment.undefinedBehavior = "chainable";
    for (const [name, helper] of Object.entries(this.helpers.functions)) environment.addGlobal(name, helper);
    for (const [name, test] of Object.entries(this.helpers.tests)) environment.addTest(name, test);
    return environment;
  }
}
