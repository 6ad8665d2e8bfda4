// From a name as typed to the dataset or column that it means.

import { ACTIONS } from "../../model/action.ts";
import { unique } from "../../model/collections.ts";
import { type Dataset, spelling } from "../../model/dataset.ts";
import type { Endpoint } from "../../model/edge.ts";
import { InputError } from "../../model/errors.ts";
import type { GraphReader, SurveyReader } from "../../model/graph-reader.ts";
import { listed } from "../../model/listed.ts";
import { endsWithParts, lastWord, parentOf, stemOf } from "../../model/names.ts";
import { closest } from "../../model/spelling.ts";

const MAX_LISTED = 8;
const MAX_SEARCHED_WHOLE = 5000;
const MAX_COMPLETIONS = 200;

/** A name may be any unique suffix, in any case, of a dataset or of `dataset.column`. */
export function findEndpoint(graph: GraphReader, typed: string): Endpoint {
  const unquoted = (text: string): string => text.trim().replace(/["`[\]]/g, "");
  const name = unquoted(typed);
  // Quotes are SQL's, unless a dataset has them in its very name.
  const literal = name === typed ? [] : matching(graph, typed).filter((found) => found.name !== unquoted(found.name));
  const datasets = literal.length > 0 ? literal : matching(graph, name);
  if (datasets.length > 0) return { dataset: theOne(datasets, typed).name, column: null };
  const dot = name.lastIndexOf(".");
  const column = name.slice(dot + 1);
  const named = dot > 0 ? matching(graph, name.slice(0, dot)) : [];
  const owners = named.length > 0 ? named : builtByFile(graph, dot > 0 ? name.slice(0, dot) : name);
  if (dot <= 0 && owners.length > 0) return { dataset: theOne(owners, typed).name, column: null };
  if (owners.length === 0) throw new InputError(`Nothing is called ${typed}. ${suggestions(graph, name)}`);
  const having = owners.filter(({ columns }) => spelling(columns, column) !== undefined);
  const owner = theOne(having.length === 1 ? having : owners, name.slice(0, dot));
  return { dataset: owner.name, column: spelling(owner.columns, column) ?? unlistedColumn(graph, owner, column) };
}

export function completions(graph: SurveyReader, typed: string): string[] {
  const dot = typed.lastIndexOf(".");
  const tables = dot > 0 ? matching(graph, typed.slice(0, dot)) : [];
  const columns = tables.flatMap(({ name, columns }) => columns.map((column) => `${name}.${column}`));
  const rests = [...graph.namesStarting(typed, MAX_COMPLETIONS), ...columns].flatMap((name) => {
    const at = `.${name}`.toLowerCase().indexOf(`.${typed.toLowerCase()}`);
    return at < 0 ? [] : [name.slice(at + typed.length)];
  });
  return unique(rests).map((rest) => typed + rest);
}

function matching(graph: GraphReader, name: string): Dataset[] {
  const lower = name.toLowerCase();
  const candidates = graph.datasetsEndingIn(lastWord(name));
  const tests: ((other: string) => boolean)[] = [
    (other) => other === name,
    (other) => other.toLowerCase() === lower,
    (other) => endsWithParts(other.toLowerCase(), lower) || other.toLowerCase().endsWith(`/${lower}`),
    // Typed more fully than the SQL ever writes it.
    (other) => endsWithParts(lower, other.toLowerCase()) && (other.includes(".") || !isColumn(graph, name)),
  ];
  return (
    tests.map((test) => candidates.filter((dataset) => test(dataset.name))).find((found) => found.length > 0) ?? []
  );
}

/** People know a dbt model by its file's name, which an alias keeps out of the table's. */
function builtByFile(graph: GraphReader, stem: string): Dataset[] {
  const isNamed = (file: string): boolean => stemOf(file)?.toLowerCase() === stem.toLowerCase();
  const steps = graph
    .steps({ withFacts: false })
    .filter(({ action, file }) => ACTIONS[action].creates && isNamed(file));
  return unique(steps.flatMap(({ writes }) => writes)).flatMap((name) => graph.dataset(name) ?? []);
}

/** `orders.customer` is a column, although there may be a table `customer` too. */
function isColumn(graph: GraphReader, name: string): boolean {
  return matching(graph, name.slice(0, name.lastIndexOf("."))).length > 0;
}

function theOne(datasets: readonly Dataset[], typed: string): Dataset {
  if (datasets.length === 1) return datasets[0] as Dataset;
  throw new InputError(
    `${typed} could be ${listed(
      datasets.map(({ name }) => name),
      "or",
      MAX_LISTED,
    )}. Give more of the name.`,
  );
}

/** A column that is not in its dataset's list may still be named by SQL, or pass through a star. */
function unlistedColumn(graph: GraphReader, { name, columns, columnsKnown }: Dataset, column: string): string {
  const key = column.toLowerCase();
  const ends = [
    ...graph.edgesAt(name, "downstream").map(({ from }) => from.column),
    ...graph.edgesAt(name, "upstream").map(({ to }) => to.column),
  ];
  const named = ends.find((end) => end?.toLowerCase() === key);
  if (named) return named;
  const [nearest] = closest(column, columns, 1);
  if (!columnsKnown && ends.includes("*")) return column;
  const hint = nearest
    ? `Did you mean ${name}.${nearest}?`
    : columns.length > 0
      ? `It has ${listed(columns, "and", MAX_LISTED)}.`
      : `Ask about ${name} as a whole.`;
  throw new InputError(
    `${columnsKnown ? `${name} has no column` : `No scanned SQL names a column of ${name} called`} ${column}. ${hint}`,
  );
}

function suggestions(graph: GraphReader, name: string): string {
  const datasets = graph.datasets();
  // A large graph has millions of columns, so only those of the nearest tables are tried.
  const tables = new Set(
    closest(
      parentOf(name),
      datasets.map((dataset) => dataset.name),
      5,
    ),
  );
  const columns = datasets
    .filter((dataset) => datasets.length <= MAX_SEARCHED_WHOLE || tables.has(dataset.name))
    .flatMap((dataset) => dataset.columns.map((column) => `${dataset.name}.${column}`));
  const nearest = closest(name, [...datasets.map((dataset) => dataset.name), ...columns], 3);
  return nearest.length > 0
    ? `Did you mean ${listed(nearest, "or", MAX_LISTED)}?`
    : "`lineage export --format json` lists every name.";
}
