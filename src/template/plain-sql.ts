// Jinja in plain SQL files. What `vars` decide is rendered. What they do not is kept in sight, and never guessed.

import { pastLimit, type TemplateProblem } from "./errors.ts";
import { type Globals, Interpreter, type Printer } from "./interpreter.ts";
import { type Piece, piecesOf } from "./pieces.ts";
import { FUNCTIONS } from "./python.ts";
import { type Rendered, renderedFrom } from "./rendered.ts";
import { own, Thing, textOf, toValue, Undefined, Unknown } from "./values.ts";
import { variantsOf } from "./variants.ts";

export interface PlainRendering {
  /** Several where a condition is unknown: between them they hold every branch. */
  readonly texts: readonly Rendered[];
  readonly problems: readonly TemplateProblem[];
}

/** SQL has braces of its own, as in `LIKE '{%'`, so an opener alone is no sign. */
const SIGN_OF_JINJA =
  /\{%[-+]?\s*(?:if|for|set|macro|with|include|import|from|extends|raw|call|do|block|filter)\b|\{#[\s-]|\{\{-?\s*config\s*\(/;
/** A dbt model that is scanned without its project may begin with `{{ config(…) }}`, which prints nothing. */
const CONFIG = new Thing(
  "config",
  (key) => new Unknown(`config.${key}`),
  () => "",
);

const keepingPlaceholders: Printer = (value, written) =>
  value instanceof Unknown || (value instanceof Undefined && value !== Undefined.OMITTED)
    ? placeholder(written)
    : textOf(value);

/** A lone `{{ x }}` with no value needs no rendering: the grammar reads it as a placeholder. */
export function needsRendering(text: string, vars: Readonly<Record<string, unknown>> | undefined): boolean {
  if (!text.includes("{")) return false;
  if (SIGN_OF_JINJA.test(text)) return true;
  // Only names inside the braces count, since '{{1,2},{3,4}}' is an array.
  const names = (text.match(/\{\{[^{}]*\}\}/g) ?? []).flatMap((tag) => tag.match(/\w+/g) ?? []);
  return names.some((name) => Object.hasOwn(vars ?? {}, name));
}

export function renderPlainSql(text: string, vars: Readonly<Record<string, unknown>>): PlainRendering {
  const pieces = piecesOf(text);
  const globals: Globals = (name) => {
    if (Object.hasOwn(vars, name)) return toValue(vars[name]);
    return own(FUNCTIONS, name) ?? (name === "config" ? CONFIG : new Unknown(name));
  };
  const { variants, untried } = variantsOf((run) =>
    new Interpreter(run, globals, keepingPlaceholders).render(pieces, 1),
  );
  const texts = fullest(variants.flatMap(({ result }) => result ?? [])).sort(inFileOrder);
  // A loop over an unknown list is no problem by itself. Its placeholders are judged where they stand in the SQL.
  const problems = variants.flatMap(({ run }) => run.notes).filter(({ cause }) => cause.type !== "unknown-value");
  const { failure, run } = variants.find(({ failure }) => failure) ?? {};
  if (failure && run) {
    texts.push(withoutStatements(pieces));
    problems.push({ ...failure.at(run.line), message: `it does not render (${failure.message})` });
  } else if (untried === "branches" || (untried && !hasSeparateTests(pieces)))
    problems.push(pastLimit("branches").at(1));
  return { texts, problems: [...new Map(problems.map((problem) => [problem.message, problem])).values()] };
}

/** True where no two tests shape one statement, so that taking each branch once has shown all there is. */
function hasSeparateTests(pieces: readonly Piece[]): boolean {
  let followsTest = false;
  for (const { kind, body } of pieces) {
    const isInline = kind !== "text" && /\bif\b/.test(body);
    if (kind === "set" || kind === "do" || (followsTest && (kind === "if" || isInline))) return false;
    followsTest = kind === "text" ? followsTest && !body.includes(";") : followsTest || kind === "endif" || isInline;
    if (kind === "else" || kind === "elif") followsTest = false;
  }
  return true;
}

/** Without the renderings that only leave out words of another, as `{% if a %} WHERE x {% endif %}` does. */
function fullest(all: readonly Rendered[]): Rendered[] {
  const wordsOf = ({ text, lines }: Rendered): string[] =>
    text.split("\n").flatMap((row, at) => (row.match(/\S+/g) ?? []).map((word) => `${lines[at]} ${word}`));
  const isWithin = (part: readonly string[], whole: readonly string[]): boolean =>
    whole.reduce((found, word) => found + Number(word === part[found]), 0) === part.length;
  if (all.length === 1) return [...all];
  const longestFirst = all
    .map((rendered) => ({ rendered, words: wordsOf(rendered) }))
    .sort((a, b) => b.words.length - a.words.length);
  return longestFirst
    .filter(({ words }, at) => !longestFirst.slice(0, at).some((longer) => isWithin(words, longer.words)))
    .map(({ rendered }) => rendered);
}

/** The rendering that takes the earlier branch comes first. */
function inFileOrder({ lines: a }: Rendered, { lines: b }: Rendered): number {
  const at = a.findIndex((line, row) => line !== b[row]);
  return (a[at] ?? 0) - (b[at] ?? 0);
}

function placeholder(written: string): string {
  return `{{ ${written.replace(/[{}]/g, "").replace(/\s+/g, " ")} }}`;
}

/** The SQL between the tags of a template that fails still says a great deal. */
function withoutStatements(pieces: readonly Piece[]): Rendered {
  const outputs = pieces.map(({ kind, body, line }) => {
    if (kind === "print") return { text: placeholder(body), line, isVerbatim: false };
    // A tag that is never closed is taken to end with its line.
    const text = kind === "text" ? body : kind === "unclosed" ? body.replace(/.*/, " ") : " ";
    return { text, line, isVerbatim: true };
  });
  return renderedFrom(outputs, 1);
}
