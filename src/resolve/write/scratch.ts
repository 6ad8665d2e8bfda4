// Collapsing scratch tables: `a -> #temp -> b` becomes `a -> b`.

import { ACTIONS } from "../../model/action.ts";
import { addTo, getOrAdd, unique, uniqueValues } from "../../model/collections.ts";
import type { DatasetRef } from "../../model/dataset.ts";
import { combineKinds, type Endpoint, type Every, isRowKind, isValueKind, STAR } from "../../model/edge.ts";
import type { Touch } from "../../model/gap.ts";
import type { InputGap } from "../../model/input.ts";
import { type RowKey, restated, restatedMatches } from "../../model/row-effect.ts";
import { planOver } from "../../model/row-plan.ts";
import type { StepFacts } from "../../model/step.ts";
import { chained, scalesAlike } from "../flow/scaling.ts";
import { isSessionTable, RESULT } from "../flow/table.ts";
import type { Edge, ResolvedStatement } from "../resolved.ts";
import { boundedRows, joinedStepFacts, joinedTokens, MAX_EFFECTS, NO_STEP_FACTS } from "../step-facts.ts";

/** One table from its creation to its end. A name that is created twice has two lives. */
interface Life {
  scratch: boolean;
  /** Its partitions and the views that read it, and null for a routine that uses it from outside. While one lasts, it is no scratch table. */
  readonly holders: (Life | null)[];
  readonly routine: string | null;
  /** These statements have created or filled it. */
  made: boolean;
  /** Edges into it from real datasets, by column in lower case. Its rows are under "". */
  readonly contents: Map<string, Map<string, Edge>>;
  /** The gaps that hide where its contents come from, by column in lower case. Those of all its columns are under "". */
  readonly gaps: Map<string, Set<InputGap>>;
  /** Of all the statements that have written it, with real datasets in place of scratch ones. */
  facts: StepFacts;
}

type Lives = ReadonlyMap<string, Life>;

/**
 * A table is scratch if it is temporary, or is created and gone again within these statements.
 * With `keepsInherited`, a `#temp` that they use and do not create stays: it is the caller's.
 */
export function collapseScratch(
  statements: readonly ResolvedStatement[],
  datasets: ReadonlyMap<string, DatasetRef>,
  keepsInherited = false,
): ResolvedStatement[] {
  const lives = findLives(statements, datasets, keepsInherited);
  if (!lives) return [...statements];
  const collapsed = statements.map((statement, at) => {
    // In a loop, a later statement can fill what an earlier one reads.
    if (statement.inLoop && !statements[at - 1]?.inLoop) runLoop(statements, lives, at);
    return collapse(statement, lives[at] as [Lives, Lives]);
  });
  return keepDeadEnds(collapsed, statements, lives);
}

/** The `implied` edges of each statement, between real datasets. They are collapsed apart, so that they alter no other edge. */
export function impliedEdges(
  statements: readonly ResolvedStatement[],
  datasets: ReadonlyMap<string, DatasetRef>,
  keepsInherited = false,
): (readonly Edge[])[] {
  if (statements.every(({ implied }) => !implied)) return [];
  const joined = statements.map(({ implied = [], ...statement }) => ({
    ...statement,
    facts: undefined,
    edges: [...statement.edges, ...implied],
    reads: unique([...statement.reads, ...implied.map(({ from }) => from.dataset)]),
  }));
  return collapseScratch(joined, datasets, keepsInherited).map(({ edges }) =>
    edges.filter(({ kind }) => kind === "implied"),
  );
}

/** Runs the loop that starts at `first` until its scratch tables gain nothing more. */
function runLoop(statements: readonly ResolvedStatement[], lives: readonly [Lives, Lives][], first: number): void {
  let end = first;
  while (statements[end]?.inLoop) end++;
  const written = unique(lives.slice(first, end).flatMap(([, wrote]) => [...wrote.values()]));
  const size = (): number =>
    written
      .flatMap(({ contents, gaps }) => [...contents.values(), ...gaps.values()])
      .reduce((sum, held) => sum + held.size, 0);
  for (let before = -1; before < size(); ) {
    const isFirstTurn = before < 0;
    before = size();
    for (let at = first; at < end; at++) {
      const statement = statements[at] as ResolvedStatement;
      collapse(isFirstTurn ? statement : { ...statement, facts: undefined }, lives[at] as [Lives, Lives]);
    }
  }
}

/** For each statement, the lives of the names that it reads and of those that it writes. Null where none is scratch. */
function findLives(
  statements: readonly ResolvedStatement[],
  datasets: ReadonlyMap<string, DatasetRef>,
  keepsInherited: boolean,
): [Lives, Lives][] | null {
  const current = new Map<string, Life>();
  let anyScratch = false;
  const begin = (name: string, scratch: boolean, made = true, routine: string | null = null): void => {
    anyScratch ||= scratch;
    current.set(name, {
      scratch,
      holders: [],
      routine,
      made,
      contents: new Map(),
      gaps: new Map(),
      facts: NO_STEP_FACTS,
    });
  };
  const isSession = (name: string): boolean => isSessionTable(datasets.get(name) ?? { name, key: name, kind: "table" });
  const snapshot = (names: readonly string[]): Lives => {
    for (const name of names) if (!keepsInherited && !current.has(name) && isSession(name)) begin(name, true, false);
    return new Map(names.flatMap((name) => (current.has(name) ? [[name, current.get(name) as Life]] : [])));
  };
  const lives = statements.map(({ reads, writes, events, routine, action, optional, timing }): [Lives, Lives] => {
    // An included script may use any of the tables, so they stay in the graph.
    if (timing?.includes) {
      for (const [name, life] of current) {
        if (isSession(name)) continue;
        life.scratch = false;
        current.delete(name);
      }
    }
    const before = snapshot(reads);
    for (const event of events) {
      const life = current.get(event.dataset);
      // Under IF, a table may be created in two ways. Both fill the one that is read later.
      if (
        event.kind === "create" &&
        !(life?.scratch && (optional || event.ifAbsent || !life.made) && !reads.includes(event.dataset))
      )
        begin(event.dataset, event.temporary || isSession(event.dataset), true, routine);
      else if (event.kind === "drop" && life) {
        life.scratch ||= life.holders.every((holder) => holder?.scratch);
        anyScratch = true;
        current.delete(event.dataset);
      }
    }
    const written = snapshot(writes);
    for (const event of events)
      if (event.kind === "inherit") current.get(event.parent)?.holders.push(current.get(event.dataset) ?? null);
    for (const life of [...before.values(), ...written.values()])
      if (life.routine === null && routine !== null) life.holders.push(null);
    for (const life of action === "create view" ? before.values() : []) life.holders.push(...written.values());
    return [before, written];
  });
  return anyScratch ? lives : null;
}

function collapse(statement: ResolvedStatement, [read, written]: [Lives, Lives]): ResolvedStatement {
  const isScratch = (name: string): boolean => (written.get(name) ?? read.get(name))?.scratch ?? false;
  if (![...read.values(), ...written.values()].some(({ scratch }) => scratch)) return statement;
  const empties = statement.action === "truncate" || (statement.action === "delete" && statement.edges.length === 0);
  const facts = statement.facts && factsThrough(statement.facts, read);
  for (const [name, life] of written) {
    if (empties && !statement.optional) {
      life.contents.clear();
      life.facts = NO_STEP_FACTS;
    } else if (facts && life.scratch)
      life.facts = afterWriting(life.facts, facts, statement.fills.includes(name), statement.action);
  }
  for (const life of written.values()) life.made = true;
  // In a routine it is the caller's, and each call is followed.
  const unmade = statement.routine === null ? [...read].filter(([, { made }]) => !made) : [];
  const kept = new Map<string, Edge>();
  const direct = statement.edges.flatMap((edge) => {
    const life = read.get(edge.from.dataset) ?? written.get(edge.from.dataset);
    return life?.scratch ? through(life, edge) : [edge];
  });
  for (const edge of direct) {
    const life = written.get(edge.to.dataset ?? "");
    keep(life?.scratch ? getOrAdd(life.contents, edge.to.column?.toLowerCase() ?? "", () => new Map()) : kept, edge);
  }
  const linked = new Set(
    [...kept.values()].filter(({ kind }) => kind !== "table").map(({ from, to }) => `${from.dataset}\0${to.dataset}`),
  );
  const edges = [...kept.values()].filter(
    ({ kind, from, to }) => kind !== "table" || !linked.has(`${from.dataset}\0${to.dataset}`),
  );
  const real = (names: readonly string[]): string[] => names.filter((name) => !written.get(name)?.scratch);
  return {
    ...statement,
    facts,
    edges,
    reads: unique(
      edges
        .filter(({ kind, from, to }) => kind !== "reference" || from.dataset !== to.dataset)
        .map(({ from }) => from.dataset),
    ),
    writes: real(statement.writes),
    intoScratch: statement.writes.some(isScratch),
    fills: real(statement.fills),
    events: statement.events.filter(({ dataset }) => !isScratch(dataset)),
    gaps: [
      ...passedGaps(statement, [read, written]),
      ...statement.gaps.filter(
        ({ kind, touches }) => kind !== "unexpanded-star" || !touches.every(({ dataset }) => isScratch(dataset)),
      ),
      ...unmade.map(([name]) => filledElsewhere(name, statement)),
    ],
  };
}

/** A gap upstream of a scratch table is upstream of what is read from it. Gives those that reach a real dataset here. */
function passedGaps({ edges, gaps }: ResolvedStatement, [read, written]: [Lives, Lives]): InputGap[] {
  const reached = new Map<InputGap, Touch<string>[]>();
  const keepIn = (dataset: string, column: string | undefined, gap: InputGap): boolean => {
    const life = written.get(dataset);
    if (life?.scratch) getOrAdd(life.gaps, column?.toLowerCase() ?? "", () => new Set()).add(gap);
    return life?.scratch ?? false;
  };
  for (const gap of gaps)
    for (const { dataset, column, hides } of gap.touches) if (hides === "upstream") keepIn(dataset, column, gap);
  for (const { from, to, kind } of edges) {
    const held = (read.get(from.dataset) ?? written.get(from.dataset))?.gaps;
    if (!held || held.size === 0 || kind === "reference") continue;
    const keys = from.column === STAR ? [...held.keys()] : ["", STAR, from.column?.toLowerCase() ?? ""];
    const [dataset, column] = [to.dataset ?? RESULT, to.column ?? undefined];
    for (const gap of unique(keys.flatMap((key) => [...(held.get(key) ?? [])])))
      if (!keepIn(dataset, column, gap)) addTo(reached, gap, { dataset, column, hides: "upstream" });
  }
  return Array.from(reached, ([gap, touches]) => ({ ...gap, touches }));
}

/** What was done to a scratch table's rows is done to its readers' too. */
function factsThrough(facts: StepFacts, read: Lives): StepFacts {
  const scratch = (name: string): Life | undefined => (read.get(name)?.scratch ? read.get(name) : undefined);
  const datasetsOf = (name: string): readonly string[] => scratch(name)?.facts.rowSources ?? [name];
  const columnsOf = (from: Endpoint): RowKey => {
    const life = scratch(from.dataset);
    if (!life) return { columns: [from] };
    const edges = through(life, { from, to: from, kind: "identity", certain: true }).filter(
      ({ to }) => to.column !== null,
    );
    return {
      columns: edges.map((edge) => edge.from),
      computed: edges.some(({ kind }) => kind !== "identity") || undefined,
    };
  };
  const earlier = facts.rowSources.flatMap((name) => scratch(name)?.facts.rowEffects ?? []);
  const own = facts.rowEffects.map((effect) => restated(effect, datasetsOf, columnsOf));
  const matches = [
    ...[...read.keys()].flatMap((name) => scratch(name)?.facts.matches ?? []),
    ...(restatedMatches(facts, (end) => columnsOf(end).columns) ?? []),
  ];
  return {
    ...facts,
    matches: matches.length > 0 ? uniqueValues(matches).slice(-MAX_EFFECTS) : undefined,
    ...boundedRows(unique(facts.rowSources.flatMap(datasetsOf)), [...earlier, ...own]),
    plan: planOver(facts.plan, (name) => (scratch(name) ? scratch(name)?.facts.plan : name)),
    ...joinedTokens([...[...read.keys()].flatMap((name) => scratch(name)?.facts ?? []), facts]),
  };
}

/** A scratch table's facts after one more statement has written it. */
function afterWriting(
  before: StepFacts,
  writer: StepFacts,
  fills: boolean,
  action: ResolvedStatement["action"],
): StepFacts {
  // What a scratch table requires is no demand on the tables that are filled from it.
  const columns = writer.columns.map((column) => ({ name: column.name, digest: column.digest }));
  const both = [before, fills ? { ...writer, columns } : { ...writer, columns, rowSources: [], rowEffects: [] }];
  if (fills && before.rowSources.length > 0) return joinedStepFacts(both, "union all");
  if (fills && action !== "merge") return { ...joinedStepFacts(both), plan: writer.plan };
  return action === "delete" || action === "merge" ? joinedStepFacts(both, "filter") : joinedStepFacts(both);
}

function filledElsewhere(name: string, { line }: ResolvedStatement): InputGap {
  return {
    kind: "dynamic-sql",
    cause: { type: "unfilled-temporary", table: name },
    line,
    message: `The temporary table ${name} is read, and the SQL that fills it was not found`,
    fix: "Declare what it is filled from as a step in lineage.yaml.",
    touches: [],
  };
}

function isReadable({ kind, masked, recodes }: Edge): boolean {
  return recodes === true || (isValueKind(kind) && masked === undefined);
}

function keep(edges: Map<string, Edge>, edge: Edge): void {
  const { from, to, kind } = edge;
  const key = [from.dataset, from.column, to.dataset, to.column, isValueKind(kind) ? "" : kind].join("\0");
  const earlier = edges.get(key);
  const isBetter =
    !earlier || (edge.certain !== earlier.certain ? edge.certain : combineKinds(earlier.kind, kind) !== earlier.kind);
  const best = isBetter || !earlier ? edge : earlier;
  // One route that names the column, or shows its value, is enough.
  const masked = earlier && !(earlier.masked && edge.masked) ? undefined : best.masked;
  const starred = edge.starred && (!earlier || earlier.starred) ? true : undefined;
  const scaling =
    !earlier || (earlier.kind === kind && scalesAlike(earlier.scaling, edge.scaling)) ? edge.scaling : undefined;
  edges.set(key, earlier ? { ...best, masked, recodes: earlier.recodes ?? edge.recodes, starred, scaling } : edge);
}

/** The edges from real datasets that an edge out of a scratch table stands for. */
function through({ contents }: Life, later: Edge): Edge[] {
  const { column } = later.from;
  const into = (key: string): Edge[] => [...(contents.get(key)?.values() ?? [])];
  // Whatever chose the scratch table's rows chooses its readers' too.
  const edges = into("").map(
    (earlier): Edge => ({
      ...earlier,
      to: { dataset: later.to.dataset, column: null },
      kind: later.kind === "implied" ? later.kind : earlier.kind,
    }),
  );
  if (column === null) {
    const sources = unique(
      [...contents.values()].flatMap((group) => [...group.values()].map(({ from }) => from.dataset)),
    );
    return [...edges, ...sources.map((dataset) => ({ ...later, from: { dataset, column: null } }))];
  }
  const key = column.toLowerCase();
  const keys =
    column === STAR ? [...contents.keys()].filter((name) => name !== "" && !later.except?.includes(name)) : [key, STAR];
  const named = keys.flatMap(into);
  // It was filled by position while its columns were unknown, so a name that none of them got may be any.
  const sources =
    named.length > 0
      ? named
      : [...contents.keys()].flatMap(into).flatMap((edge) => (edge.assumed ? { ...edge, certain: false } : []));
  for (const earlier of sources) {
    const byName = earlier.to.column === STAR && column !== STAR;
    if (byName && earlier.except?.includes(key)) continue;
    const kind = combineKinds(later.kind, earlier.kind);
    const evidence = kind === earlier.kind ? earlier : later;
    const fromColumn = byName && earlier.from.column === STAR ? column : earlier.from.column;
    const toColumn = later.to.column === STAR && column === STAR ? earlier.to.column : later.to.column;
    edges.push({
      from: { dataset: earlier.from.dataset, column: fromColumn },
      to: { dataset: later.to.dataset, column: isRowKind(kind) ? null : toColumn },
      kind,
      certain: earlier.certain && later.certain,
      assumed: later.assumed ?? (byName || column === STAR ? earlier.assumed : undefined),
      starred: earlier.starred && later.starred,
      masked: earlier.masked ?? later.masked,
      recodes: (kind === "conditional" && [earlier, later].every(isReadable)) || undefined,
      scaling:
        kind !== "identity" && [earlier, later].every(isScaled) ? chained(earlier.scaling, later.scaling) : undefined,
      path: earlier.path ?? (earlier.kind === "identity" ? later.path : undefined),
      except:
        fromColumn === STAR && (earlier.except || later.except)
          ? [...(earlier.except ?? []), ...(later.except ?? [])]
          : undefined,
      expression: evidence.expression,
      digest: evidence.digest,
      outline: evidence.outline,
      line: evidence.line,
      opaque: earlier.opaque ?? later.opaque,
    } satisfies Every<Edge>);
  }
  return edges;
}

function isScaled({ kind, scaling }: Edge): boolean {
  return kind === "identity" || scaling !== undefined;
}

/** A column that goes into a scratch table and no further is still named by the script, so it keeps a `reference`. */
function keepDeadEnds(
  collapsed: readonly ResolvedStatement[],
  original: readonly ResolvedStatement[],
  lives: readonly [Lives, Lives][],
): ResolvedStatement[] {
  const columnKey = ({ from }: Edge): string => `${from.dataset}\0${from.column}`;
  const surviving = collapsed.flatMap(({ edges }) => edges);
  const seen = new Set([...surviving.map(columnKey), ...surviving.map(({ from }) => `${from.dataset}\0null`)]);
  const fed = new Map(surviving.map(({ from, to }) => [from.dataset, to.dataset]));
  const written = new Set(collapsed.flatMap(({ writes }) => writes));
  return collapsed.map((statement, at) => {
    const { edges, action } = original[at] as ResolvedStatement;
    const [read, wrote] = lives[at] as [Lives, Lives];
    // Renaming a table away, to replace it, is no use of it.
    if (action === "rename" || action === "swap") return statement;
    const lost = edges
      .filter(
        (edge) =>
          !(read.get(edge.from.dataset) ?? wrote.get(edge.from.dataset))?.scratch &&
          !seen.has(columnKey(edge)) &&
          seen.add(columnKey(edge)),
      )
      .filter(({ from }) => from.column !== null || !written.has(from.dataset))
      .map(
        (edge): Edge => ({
          ...edge,
          to: { dataset: fed.get(edge.from.dataset) ?? null, column: null },
          kind: edge.from.column === null ? "table" : "reference",
          assumed: undefined,
        }),
      );
    return lost.length === 0
      ? statement
      : {
          ...statement,
          // Otherwise it would seem to create the table that its references lead to.
          action: statement.writes.length === 0 && ACTIONS[action || "read"].creates ? "read" : statement.action,
          edges: [...statement.edges, ...lost],
          reads: unique([...statement.reads, ...lost.map(({ from }) => from.dataset)]),
        };
  });
}
