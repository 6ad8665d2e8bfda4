// Rendering a node's template into SQL, as `dbt compile` would with a warehouse.

import { getOrAdd, unique } from "../../../model/collections.ts";
import { obscured } from "../../../model/digest.ts";
import { mentionedNames } from "../../../resolve/texts.ts";
import { SET_VARS } from "../../../resolve/unread.ts";
import { type Piece, RaisedError, TemplateError } from "../../../template/pieces.ts";
import { type Template, templateOf } from "../../../template/template.ts";
import { textOf } from "../../../template/values.ts";
import { variantsOf } from "../../../template/variants.ts";
import { redact } from "../../../text/secrets/redact.ts";
import { unmarked } from "../../files/jinja.ts";
import {
  COMPILE_IT,
  type CompiledNode,
  type Dependency,
  type Fields,
  fieldsOf,
  listOf,
  type Problem,
  type Sql,
  textIn,
} from "../node.ts";
import { withQualifiedStars } from "../stand-ins/stars.ts";
import { Context } from "./context.ts";
import { type ColumnSource, NodeRendering, type Project, type Subject } from "./node-rendering.ts";

export type Compilation = Pick<CompiledNode, "queries" | "statements" | "dependencies" | "problems" | "approximate"> & {
  /** The SQL depends on which columns are known. */
  readonly askedColumns?: boolean;
};

const LITERAL_CALL =
  /\b(ref|source)\s*\(\s*["']([^"']+)["']\s*(?:,\s*["']([^"']+)["']\s*)?(?:,\s*v(?:ersion)?\s*=\s*["']?([\w.]+)["']?\s*)?,?\s*\)/g;
const WRITES = /\b(?:insert|update|delete|merge|create|alter|drop|truncate|copy|unload|export|call|execute)\b/i;

/** A node's template, which is rewritten once however often it is rendered. */
export class Code {
  readonly text: string;
  readonly line: number;
  private readonly cut: () => readonly Piece[];
  private known: { readonly pieces: readonly Piece[]; template?: Template } | undefined;

  constructor(text: string, line: number, cut: () => readonly Piece[]) {
    this.text = text;
    this.line = line;
    this.cut = cut;
  }

  get template(): Template {
    this.known ??= { pieces: this.cut() };
    this.known.template ??= templateOf(this.known.pieces, true);
    return this.known.template;
  }

  /** Its tags, or all of its text where they cannot be told apart. */
  get tags(): readonly Pick<Piece, "body" | "line">[] {
    return this.known?.pieces.filter(({ kind }) => kind !== "text") ?? [{ body: this.text, line: this.line }];
  }
}

interface Attempt<Result> {
  readonly rendering: NodeRendering;
  readonly result?: Result;
  readonly failure?: TemplateError;
}

/** Runs `work` for each way that a template can go. A failure stops only that way. */
export function attempts<Result>(
  project: Project,
  subject: Subject,
  work: (context: Context) => Result,
  columns?: ColumnSource,
): { results: Attempt<Result>[]; complete: boolean } {
  return variantsOf(
    (run): Attempt<Result> => {
      const rendering = new NodeRendering(project, subject, run, columns);
      try {
        return { rendering, result: work(new Context(rendering)) };
      } catch (error) {
        // Values can nest deeper than the stack, or grow longer than a string.
        if (!(error instanceof TemplateError || error instanceof RangeError)) throw error;
        return {
          rendering,
          failure: error instanceof TemplateError ? error : new TemplateError("it is too large to render"),
        };
      }
    },
    ({ failure }) => failure !== undefined && / too /.test(failure.message),
  );
}

export function compile(
  code: Code | undefined,
  project: Project,
  subject: Subject,
  columns: ColumnSource,
  line: number,
): Compilation {
  const body =
    code &&
    attempts(project, { ...subject, text: code.text }, (context) => textOf(context.render(code.template)), columns);
  const hooks = hooksOf(subject.config).map((hook) =>
    attempts(project, subject, (context) => textOf(context.evaluate(hook)), columns),
  );
  const renderings = [body?.results ?? [], ...hooks.map(({ results }) => results)]
    .flat()
    .map(({ rendering }) => rendering);
  const rendered = (results: readonly Attempt<string>[] = []): string[] =>
    unique(results.flatMap(({ result }) => result ?? []));
  const statements = [
    ...hooks.flatMap(({ results }) => rendered(results).map((sql) => ({ sql, line }))),
    ...renderings.flatMap(({ sent }) => sent.filter(({ sql }) => WRITES.test(sql))),
  ];
  const dependencies = new Map<string, Dependency>();
  for (const found of [
    ...renderings.flatMap((rendering) => rendering.dependencies),
    ...(code ? literalDependencies(code, project, subject) : []),
  ])
    getOrAdd(dependencies, found.table.resource.key, () => ({
      ...found,
      inspected: renderings.some(({ inspected }) => inspected.has(found.table)) || undefined,
    }));
  const unresolved = [...new Map(renderings.flatMap((rendering) => [...rendering.unresolved]))].map(
    ([written, { name, line }]): Problem =>
      // dbt would refuse it, unless it is in a branch that dbt does not take.
      project.lacks(name) && body?.results.every(({ rendering }) => rendering.unresolved.has(written))
        ? {
            kind: "stale-declaration",
            message: `${written} names nothing in the project`,
            fix: "Correct the name, or restore what it named.",
            line,
          }
        : {
            kind: "template",
            message: `${written} names nothing that is enabled in the project or its installed packages`,
            fix: `Correct the name, or run \`dbt deps\` and scan again. Failing that: ${COMPILE_IT}`,
            line,
          },
  );
  return {
    queries: rendered(body?.results)
      .map((marked) => unmarked(marked, line))
      .map((sql) => ({ ...sql, text: withQualifiedStars(sql.text) })),
    statements: [...new Map(statements.map(({ sql, line }) => [sql, atLine(withQualifiedStars(sql), line)])).values()],
    dependencies: [...dependencies.values()],
    problems: [...(body ? problemsOf(body, code) : []), ...hooks.flatMap((hook) => problemsOf(hook)), ...unresolved],
    approximate: renderings.some(({ approximate }) => approximate),
    askedColumns: renderings.some(({ inspected }) => inspected.size > 0),
  };
}

function hooksOf(config: Fields): string[] {
  return [config["pre-hook"], config["post-hook"]]
    .flatMap(listOf)
    .flatMap((hook) => textIn(fieldsOf(hook).sql ?? hook) ?? []);
}

function atLine(text: string, line: number): Sql {
  return { text, lines: [line] };
}

/** One problem for all of a template's reasons. Without `code`, the template is a hook's. */
function problemsOf(
  { results, complete }: { results: readonly Attempt<string>[]; complete: boolean },
  code?: Code,
): Problem[] {
  const reasons = new Map(results.flatMap(({ rendering }) => [...rendering.run.problems]));
  // An unknown macro's placeholder keeps the SQL around it right, and the resolver judges what it hides.
  let reshapes = [...reasons.keys()].some((reason) => !reason.startsWith("it calls "));
  // A way that ends in the template's own error is one that dbt never takes.
  const renders = results.some(({ failure }) => !failure);
  const failed = results.find(({ failure }) => failure && !(renders && failure instanceof RaisedError));
  // A failure after something unknown is most likely its consequence.
  if (failed?.failure && reasons.size === 0)
    reasons.set(failed.failure.message, failed.failure.line || failed.rendering.run.line);
  if (!complete) reasons.set("it has too many unknown conditions to try every branch", code?.line ?? 1);
  reshapes ||= failed !== undefined || !complete;
  const [line] = reasons.values();
  if (line === undefined) return [];
  const message = redact(
    `${code ? "The template" : "A hook"} was not rendered in full: ${[...reasons.keys()].slice(0, 2).join(", and ")}`,
  );
  const first = message.includes("installed packages")
    ? "Run `dbt deps` and scan again."
    : /\b(?:env_)?var\./.test(message)
      ? SET_VARS
      : "";
  const fix = first === "" ? COMPILE_IT : `${first} Failing that: ${COMPILE_IT}`;
  const mentions =
    failed && code
      ? mentionedNames(code.text)
          .filter((name) => name.includes("."))
          .map(obscured)
      : undefined;
  return [{ kind: "template", message, fix, line, reshapes: (reshapes && code !== undefined) || undefined, mentions }];
}

/** Each `ref` and `source` that is written with constants, whether or not a rendering comes to it. */
export function literalDependencies(
  { tags }: Pick<Code, "tags">,
  project: Project,
  subject: Pick<Subject, "package">,
): Dependency[] {
  return tags.flatMap(({ body, line }) =>
    [...body.matchAll(LITERAL_CALL)].flatMap(({ 1: call, 2: first = "", 3: second, 4: version, index }) => {
      const relation =
        call === "source"
          ? project.source(first, second ?? "")
          : project.ref(second ?? first, second && first, version, subject.package);
      const table = relation?.table;
      return table
        ? [{ table, line: line + body.slice(0, index).split("\n").length - 1, unreached: true as const }]
        : [];
    }),
  );
}
