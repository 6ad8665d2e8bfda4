// The syntax tree of a template.

export type Expression =
  | { readonly kind: "constant"; readonly value: null | boolean | number | string }
  | { readonly kind: "name"; readonly name: string }
  /** `[a, b]` or `(a, b)` */
  | { readonly kind: "list"; readonly items: readonly Expression[] }
  | { readonly kind: "dictionary"; readonly entries: readonly (readonly [Expression, Expression])[] }
  /** `a.b` and `a[b]` */
  | { readonly kind: "attribute" | "item"; readonly of: Expression; readonly key: Expression }
  /** `a[start:stop:step]` */
  | { readonly kind: "slice"; readonly of: Expression; readonly bounds: readonly Expression[] }
  | { readonly kind: "call"; readonly of: Expression; readonly args: readonly Argument[] }
  /** `a | name(b)` and `a is name(b)`. A comparison is a test too: `a < b` has the name `<`. */
  | {
      readonly kind: "filter" | "test";
      readonly of: Expression;
      readonly name: string;
      readonly args: readonly Argument[];
    }
  | { readonly kind: "arithmetic"; readonly operator: string; readonly left: Expression; readonly right: Expression }
  | { readonly kind: "and" | "or"; readonly left: Expression; readonly right: Expression }
  /** `a != b` is `not a == b`, so that the two agree where `a` is not known. */
  | { readonly kind: "not"; readonly of: Expression }
  /** `a if test else b` */
  | {
      readonly kind: "choice";
      readonly test: Expression;
      readonly chosen: Expression;
      readonly otherwise: Expression | null;
    }
  /** What the body of `{% set a %}` or `{% filter f %}` prints. */
  | { readonly kind: "capture"; readonly body: Template }
  | MacroDefinition;

export interface Argument {
  /** Empty for a positional argument, and `*` or `**` for a spread. */
  readonly keyword: string;
  readonly value: Expression;
}

/** `{% macro %}`, or the body of `{% call %}`. */
export interface MacroDefinition {
  readonly kind: "macro";
  readonly parameters: readonly { readonly name: string; readonly fallback: Expression | null }[];
  readonly body: Template;
}

export type Statement = { readonly line: number } & (
  | { readonly kind: "text"; readonly text: string }
  | { readonly kind: "print"; readonly value: Expression; readonly written: string }
  /** Several names take the value apart. `{% do %}` has none. */
  | { readonly kind: "set"; readonly names: readonly string[]; readonly value: Expression }
  /** `{% set name.key = value %}` */
  | { readonly kind: "update"; readonly name: string; readonly key: string; readonly value: Expression }
  | { readonly kind: "if"; readonly test: Expression; readonly body: Template; readonly otherwise: Template }
  | Loop
  /** `{% with %}` or `{% block %}`, whose names end with it. */
  | { readonly kind: "scope"; readonly body: Template }
  | { readonly kind: "break" | "continue" }
  /** `{% include %}` and the other tags that bring in a file. */
  | { readonly kind: "other-template"; readonly tag: string }
);

/** `{% for names in items if test %} body {% else %} otherwise {% endfor %}` */
export interface Loop {
  readonly kind: "for";
  readonly names: readonly string[];
  readonly items: Expression;
  readonly test: Expression | null;
  readonly body: Template;
  readonly otherwise: Template;
}

export type Template = readonly Statement[];
