// What differs between two versions of one project.

import { ACTIONS } from "../../model/action.ts";
import { groupBy, unique } from "../../model/collections.ts";
import { type Removal, spelling } from "../../model/dataset.ts";
import { type GraphEdge, STAR } from "../../model/edge.ts";
import type { ComparedGraph, GraphReader } from "../../model/graph-reader.ts";
import { inRunningOrder } from "../../model/migrations.ts";
import type { Step } from "../../model/step.ts";
import { isStarred } from "../impact/breaks.ts";
import { isEdited, isExplained, requiredIn } from "./edits.ts";
import { lostByOneCreator } from "./one-of-several.ts";
import { routineChanges } from "./routine-changes.ts";

export interface Change {
  readonly dataset: string;
  readonly column: string | null;
  /** `unfilled` is a table that is still there, and that no statement in the repository fills any more. */
  readonly change: "removed" | "renamed" | "redefined" | "unfilled" | "added";
  /** `dataset` names a function or a procedure. */
  readonly routine?: true | undefined;
  /** A DROP or an ALTER does it, as opposed to an edit of the definition. */
  readonly migrated?: true | undefined;
  /** The column has become NOT NULL with no default, or is added so. */
  readonly required?: true | undefined;
  /** The column is gone only from the CREATE in `file`. These other files create the table with it. */
  readonly keptIn?: readonly string[] | undefined;
  /** The new name. */
  readonly to?: string | undefined;
  /** For a redefined column, its expression or sources. */
  readonly before?: string | undefined;
  readonly after?: string | undefined;
  readonly file?: string | undefined;
  readonly line?: number | undefined;
}

/** A dataset as the repository defines it. The logs are the same in both versions, so they are left out. */
export interface Definition {
  readonly name: string;
  readonly kind: string;
  readonly columnsKnown: boolean;
  readonly columns: readonly string[];
  readonly steps: readonly Step[];
  /** By the column that they feed. Null is its rows. */
  readonly edges: ReadonlyMap<string | null, readonly GraphEdge[]>;
}

/** `unreadable` are files that can no longer be read. What they defined is not known to be gone. */
export function findChanges(
  before: ComparedGraph,
  after: ComparedGraph,
  unreadable: ReadonlySet<string | undefined>,
): Change[] {
  const [old, current] = [definitionsIn(before), definitionsIn(after)];
  const scratch = lostScratch(before, after);
  const added = new Set(
    [...current.values()].filter(({ name }) => !old.has(name) && !scratch.some(({ dataset }) => dataset === name)),
  );
  const changes = [...old.values()].flatMap((was): Change[] => {
    const now = current.get(was.name);
    const knowsLess = (now?.steps.length ?? 0) < was.steps.length || (was.columnsKnown && !now?.columnsKnown);
    const isHidden = knowsLess && was.steps.some(({ file }) => unreadable.has(file));
    if (now?.kind === "ephemeral" && was.kind !== now.kind)
      return [{ ...whole(now), change: "redefined", after: "an ephemeral model, which is not built" }];
    if (isHidden) return [{ ...whole(was), change: "redefined", after: "SQL that cannot be read" }];
    // Logs, and statements that still write to it, keep a table in the graph when nothing creates it any more.
    const isUnmade =
      now !== undefined && isCreated(was) && !isCreated(now) && (now.steps.length === 0 || !now.columnsKnown);
    if (
      fills(was) &&
      !fills(now) &&
      !isUnmade &&
      (now || !was.steps.some(({ action }) => ACTIONS[action].defines)) &&
      was.kind === "table"
    )
      return [
        { ...whole(was), change: "unfilled" },
        ...(now?.columnsKnown ? changesIn(was, now, after).filter(({ change }) => change !== "redefined") : []),
      ];
    if (now && !isUnmade) return changesIn(was, now, after);
    const renamed = [...added].find((other) => was.columns.length > 0 && signatureOf(other) === signatureOf(was));
    if (renamed) added.delete(renamed);
    return [
      renamed
        ? { ...whole(renamed), dataset: was.name, change: "renamed", to: renamed.name }
        : { ...whole(was), change: "removed" },
    ];
  });
  const fresh = [...added].filter(({ steps }) => steps.length === 0 || steps.some(({ action }) => action !== "alter"));
  const edits = [...changes, ...fresh.map((definition): Change => ({ ...whole(definition), change: "added" }))];
  return [
    ...withMigrations(edits, before, after),
    ...lostByOneCreator(before, after),
    ...scratch,
    ...routineChanges(before, after, unreadable),
  ];
}

function isCreated({ name, steps }: Definition): boolean {
  return steps.some(({ action, writes }) => ACTIONS[action].creates && writes[0] === name);
}

/** A scratch table is no dataset, until a script stops making it and goes on using it. */
function lostScratch(before: ComparedGraph, after: ComparedGraph): Change[] {
  const scripts = new Map(after.scripts().map(({ file, facts }) => [file, facts]));
  return before.scripts().flatMap(({ file, facts: { scratch = [] } }) => {
    const { scratch: still = [], datasets = [], constraints = [] } = scripts.get(file) ?? {};
    return scratch
      .filter((name) => !still.includes(name))
      .flatMap((name): Change[] => {
        const key = datasets.find((use) => use.name === name)?.key;
        const now = key === undefined ? undefined : after.dataset(after.nameOf(key) ?? name);
        const isUsed = now ? !now.columnsKnown : constraints.some(({ dataset }) => dataset === name.toLowerCase());
        const isMade = scripts.get(file)?.events.some(({ kind, dataset }) => kind === "create" && dataset === key);
        const dataset = now?.name ?? name;
        return isUsed && !isMade && !before.dataset(dataset)
          ? [{ dataset, column: null, change: "removed", file }]
          : [];
      });
  });
}

function fills(definition: Definition | undefined): boolean {
  return (
    definition?.steps.some(
      ({ action, reads }) => reads.some((read) => read !== definition.name) || !ACTIONS[action].defines,
    ) ?? false
  );
}

/** A new DROP or RENAME says more than the definitions do, and is all there is for a table whose columns are unknown. */
function withMigrations(edits: readonly Change[], before: GraphReader, after: GraphReader): Change[] {
  const keyOf = (dataset: string, column: string | null): string => `${dataset}\0${column?.toLowerCase()}`;
  const migrated = after.datasets().flatMap(({ name: dataset, removals = [] }) => {
    const was = removals.length > 0 ? before.dataset(dataset) : undefined;
    const isNew = ({ column }: Removal): boolean =>
      was !== undefined &&
      !was.removals?.some((old) => keyOf(dataset, old.column) === keyOf(dataset, column)) &&
      (column === null || !was.columnsKnown || spelling(was.columns, column) !== undefined);
    return removals.filter(isNew).map(
      (removal): Change => ({
        dataset,
        ...removal,
        column: removal.column && (spelling(was?.columns ?? [], removal.column) ?? removal.column),
        change: removal.to === undefined ? "removed" : "renamed",
        migrated: true,
      }),
    );
  });
  const told = new Set(
    migrated.flatMap(({ dataset, column, to }) => [
      keyOf(dataset, column),
      ...(to === undefined ? [] : [column === null ? keyOf(to, null) : keyOf(dataset, to)]),
    ]),
  );
  return [...migrated, ...edits.filter(({ dataset, column }) => !told.has(keyOf(dataset, column)))];
}

function whole({ name, steps }: Definition): Omit<Change, "change"> {
  const creating = steps.filter(({ action }) => ACTIONS[action].creates);
  const step = creating.sort((a, b) => inRunningOrder(a.file, b.file)).at(-1) ?? steps[0];
  return { dataset: name, column: null, file: step?.file, line: step?.line };
}

function definitionsIn(graph: GraphReader): Map<string, Definition> {
  const committed = graph.steps().filter(({ origin }) => origin !== "log");
  const byId = new Map(committed.map((step) => [step.id, step]));
  // That a parent shows the columns of its partitions is no part of its definition.
  const isOwn = (edge: GraphEdge): boolean => {
    const step = byId.get(edge.step);
    if (!step || edge.kind === "reference") return false;
    return step.action === "alter"
      ? !isStarred(edge)
      : step.action !== "create table" || step.writes[0] === edge.to.dataset;
  };
  const edgesInto = groupBy([...graph.edges()].filter(isOwn), ({ to }) => to.dataset);
  const writers = groupBy(
    committed.flatMap((step) => step.writes.map((name) => ({ name, step }))),
    ({ name }) => name,
  );
  const definitions = new Map<string, Definition>();
  for (const { name, kind, columns, columnsKnown } of graph.datasets()) {
    const steps = writers.get(name)?.map(({ step }) => step) ?? [];
    if (kind === "routine" || (steps.length === 0 && !columnsKnown)) continue;
    const edges = edgesInto.get(name) ?? [];
    // The other columns of an open list are only those that its readers name.
    const own =
      columnsKnown || kind === "query"
        ? columns
        : unique(edges.flatMap(({ to, assumed }) => (to.column === STAR || assumed ? [] : (to.column ?? []))));
    definitions.set(name, {
      name,
      kind,
      columnsKnown,
      columns: own,
      steps,
      edges: groupBy(edges, ({ to }) => to.column),
    });
  }
  return definitions;
}

function signatureOf({ columns, edges }: Definition): string {
  return JSON.stringify(columns.map((column) => [column, sourcesOf(edges.get(column))]));
}

function sourcesOf(edges: readonly GraphEdge[] = []): string {
  const described = edges.map(({ from, kind, digest }) => `${from.dataset}.${from.column} ${kind} ${digest}`);
  return unique(described).sort().join("\n").toLowerCase();
}

/** The expressions where they differ, and otherwise the sources. */
function shown(...versions: (readonly GraphEdge[] | undefined)[]): Pick<Change, "before" | "after"> {
  const listed = (describe: (edge: GraphEdge) => string | undefined): string[] =>
    versions.map((edges = []) => unique(edges.flatMap((edge) => describe(edge) ?? [])).join(", "));
  const expressions = listed(({ expression }) => expression);
  const sources = listed(({ from }) => [from.dataset, from.column].filter(Boolean).join("."));
  const differ = expressions[0] !== expressions[1];
  const [before, after] = sources.map((source, at) => (differ && expressions[at]) || source || "no column");
  return { before, after };
}

function changesIn(was: Definition, now: Definition, graph: GraphReader): Change[] {
  const edited = isEdited(was, now);
  // What a star passes on changed further up, and is reported there.
  const isOwn = ({ edges }: Definition, column: string): boolean => edited || !edges.get(column)?.every(isStarred);
  const lacking = (a: Definition, b: Definition): string[] =>
    a.columns.filter((column) => spelling(b.columns, column) === undefined && isOwn(a, column));
  const newest = now.steps.findLast(({ file }) => !was.steps.some((step) => step.file === file));
  const place = { ...whole(now), ...(newest && { file: newest.file, line: newest.line }) };
  const at = (column: string, current = column): Omit<Change, "change"> => {
    const [edge] = now.edges.get(current) ?? [];
    return { ...place, column, ...(edge && { file: edge.file, line: edge.line }) };
  };
  const added = new Set(lacking(now, was));
  const changes = lacking(was, now).map((column): Change => {
    const sources = sourcesOf(was.edges.get(column));
    const isInPlace = (other: string): boolean => now.columns.indexOf(other) === was.columns.indexOf(column);
    const to =
      [...added].find((other) => sourcesOf(now.edges.get(other)) === sources && (sources !== "" || isInPlace(other))) ??
      renamedByAlter(column, now, added);
    return to !== undefined && added.delete(to)
      ? { ...at(column, to), change: "renamed", to }
      : { ...place, column, change: "removed" };
  });
  const [wasRequired, required] = [requiredIn(was), requiredIn(now)];
  const isRequired = (column: string): true | undefined =>
    (required.has(column.toLowerCase()) && !wasRequired.has(column.toLowerCase())) || undefined;
  for (const column of was.columns) {
    const current = spelling(now.columns, column);
    const [old, fresh] = [was.edges.get(column), now.edges.get(current ?? "")];
    // An INSERT from a star goes by position, so a new order further up gives it another column.
    const isShifted = (old ?? []).some(
      ({ from, kind }) =>
        kind === "identity" &&
        graph.dataset(from.dataset)?.columns.includes(from.column ?? "") &&
        fresh?.some((edge) => edge.from.dataset === from.dataset && edge.kind === kind) &&
        !fresh.some((edge) => edge.from.column === from.column),
    );
    if (current !== undefined && (isOwn(was, column) || isShifted) && sourcesOf(old) !== sourcesOf(fresh))
      changes.push({ ...at(column, current), change: "redefined", required: isRequired(column), ...shown(old, fresh) });
    else if (current !== undefined && isRequired(column))
      changes.push({ ...place, column, change: "redefined", required: true, after: "NOT NULL with no default" });
  }
  const choosesOtherRows = [null, STAR].some((key) => rowSources(was, key) !== rowSources(now, key));
  if (edited && isReordered(was, now))
    changes.push({ ...place, change: "redefined", after: "its columns in another order" });
  else if (choosesOtherRows || (edited && !isExplained(was, now, changes, [...added])))
    changes.push({ ...place, change: "redefined" });
  return [
    ...changes,
    ...[...added].map((column): Change => ({ ...at(column), change: "added", required: isRequired(column) })),
  ];
}

function isReordered(was: Definition, now: Definition): boolean {
  const shared = (a: Definition, b: Definition): string =>
    a.columns
      .filter((column) => spelling(b.columns, column) !== undefined)
      .join("\0")
      .toLowerCase();
  return was.columnsKnown && now.columnsKnown && shared(was, now) !== shared(now, was);
}

function rowSources({ edges }: Definition, key: string | null): string {
  // Whether a source has a `table` edge depends only on whether it has any other.
  return sourcesOf(edges.get(key)?.filter((edge) => edge.kind !== "table" && (key !== null || !isStarred(edge))));
}

/** ALTER TABLE … RENAME COLUMN feeds the new name from the old. */
function renamedByAlter(column: string, { name, edges }: Definition, added: ReadonlySet<string>): string | undefined {
  return [...added].find((other) =>
    edges.get(other)?.some(({ from }) => from.dataset === name && from.column === column),
  );
}
