// The syntax tree of a template.

export type JinjaExpression =
  | { readonly kind: "constant"; readonly value: null | boolean | number | string }
  | { readonly kind: "name"; readonly name: string }
  /** `[a, b]` or `(a, b)` */
  | { readonly kind: "list"; readonly items: readonly JinjaExpression[] }
  | { readonly kind: "dictionary"; readonly entries: readonly (readonly [JinjaExpression, JinjaExpression])[] }
  /** `a.b` and `a[b]` */
  | { readonly kind: "attribute" | "item"; readonly of: JinjaExpression; readonly key: JinjaExpression }
  /** `a[start:stop:step]` */
  | { readonly kind: "slice"; readonly of: JinjaExpression; readonly bounds: readonly JinjaExpression[] }
  | { readonly kind: "call"; readonly of: JinjaExpression; readonly args: readonly CallArgument[] }
  /** `a | name(b)` and `a is name(b)`. A comparison is a test too: `a < b` has the name `<`. */
  | {
      readonly kind: "filter" | "test";
      readonly of: JinjaExpression;
      readonly name: string;
      readonly args: readonly CallArgument[];
    }
  | {
      readonly kind: "arithmetic";
      readonly operator: string;
      readonly left: JinjaExpression;
      readonly right: JinjaExpression;
    }
  | { readonly kind: "and" | "or"; readonly left: JinjaExpression; readonly right: JinjaExpression }
  /** `a != b` is `not a == b`, so that the two agree where `a` is not known. */
  | { readonly kind: "not"; readonly of: JinjaExpression }
  /** `a if test else b` */
  | {
      readonly kind: "choice";
      readonly test: JinjaExpression;
      readonly chosen: JinjaExpression;
      readonly otherwise: JinjaExpression | null;
    }
  /** What the body of `{% set a %}` or `{% filter f %}` prints. */
  | { readonly kind: "capture"; readonly body: Template }
  | MacroDefinition;

export interface CallArgument {
  /** Empty for a positional argument, and `*` or `**` for a spread. */
  readonly keyword: string;
  readonly value: JinjaExpression;
}

/** `{% macro %}`, or the body of `{% call %}`. */
export interface MacroDefinition {
  readonly kind: "macro";
  readonly parameters: readonly { readonly name: string; readonly fallback: JinjaExpression | null }[];
  readonly body: Template;
}

export type JinjaStatement = { readonly line: number } & (
  | { readonly kind: "text"; readonly text: string }
  | { readonly kind: "print"; readonly value: JinjaExpression; readonly written: string }
  /** Several names take the value apart. `{% do %}` has none. */
  | { readonly kind: "set"; readonly names: readonly string[]; readonly value: JinjaExpression }
  /** `{% set name.key = value %}` */
  | { readonly kind: "update"; readonly name: string; readonly key: string; readonly value: JinjaExpression }
  | { readonly kind: "if"; readonly test: JinjaExpression; readonly body: Template; readonly otherwise: Template }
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
  readonly items: JinjaExpression;
  readonly test: JinjaExpression | null;
  readonly body: Template;
  readonly otherwise: Template;
}

export type Template = readonly JinjaStatement[];
