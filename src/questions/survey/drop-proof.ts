// "Safe to drop" is a proof. These are all its conditions, and what is unknown fails them.

import { ACTIONS } from "../../model/action.ts";
import { addTo, getOrAdd, unique, uniqueValues } from "../../model/collections.ts";
import { type Constraint, type Dataset, isSystemTable } from "../../model/dataset.ts";
import type { Endpoint } from "../../model/edge.ts";
import { GAP_KINDS, type GraphGap } from "../../model/gap.ts";
import type { SurveyReader } from "../../model/graph-reader.ts";
import { firstFew } from "../../model/listed.ts";
import type { Activity } from "../../model/runs.ts";
import type { Step } from "../../model/step.ts";
import { ownEdges } from "../impact/breaks.ts";
import { hides } from "../walk/evidence.ts";
import { type Hole, holesIn, logsOfServer, type Period } from "./log-holes.ts";

export interface Failure {
  readonly condition: DropCondition;
  readonly reason: string;
  /** How to get the proof. */
  readonly remedy: string;
}

type Objection = Omit<Failure, "condition">;

/** A table or a column that nothing is seen to use. */
export interface DropCandidate extends Endpoint {
  readonly table: Dataset;
  /** A test of dbt's that reads it. */
  readonly test?: string | undefined;
}

interface ConditionTest {
  /** What fails it for every candidate. */
  readonly forAll?: (proof: DropProof) => Objection[];
  readonly forOne?: (proof: DropProof, candidate: DropCandidate) => Objection[];
}

/** docs/questions.md has the same list. */
const CONDITIONS = {
  "no-gap": { forAll: projectWideGaps, forOne: ownGaps },
  "no-dependent": { forOne: dependents },
  "known-definitions": { forAll: unknownDefinitions },
  "whole-logs": { forAll: holesInAllLogs, forOne: holesInOwnLogs },
} as const satisfies Record<string, ConditionTest>;

export type DropCondition = keyof typeof CONDITIONS;

const MOST_NAMED = 3;

export class DropProof {
  readonly graph: SurveyReader;
  readonly period: Period;
  /** The tables and views that logged SELECTs read, at any time. */
  readonly selected: readonly Dataset[];
  readonly writers = new Map<string, Step[]>();
  /** Relations that were queried in the period, and that may be views over any table. */
  readonly unknownRelations: readonly string[];
  /** The gaps of routines that are called and not defined, which may read any table. Accepting one says that it reads none. */
  readonly unknownRoutines: readonly GraphGap[];
  readonly holesByDatabase = new Map<string, Objection[]>();
  /** What fails for every candidate. */
  readonly general: readonly Failure[];

  constructor(graph: SurveyReader, period: Period) {
    this.graph = graph;
    this.period = period;
    this.selected = graph.datasetsWith("usage").filter(isRelation);
    const steps = graph.steps({ withFacts: false });
    // Only a trigger's facts are needed, and its steps have its name.
    const named = graph.stepsNamed(steps.flatMap(({ id, name }) => (name === undefined ? [] : id)));
    const whole = new Map(named.map((step) => [step.id, step]));
    for (const step of steps) for (const name of step.writes) addTo(this.writers, name, whole.get(step.id) ?? step);
    this.unknownRelations = findUnknownRelations(this, steps);
    this.unknownRoutines = graph.gaps().filter((gap) => isUnknownRoutine(gap) && gap.accepted === undefined);
    this.general = failures(({ forAll }) => forAll?.(this));
  }

  /** Empty where it is safe to drop. */
  failuresOf(candidate: DropCandidate): Failure[] {
    return [...failures(({ forOne }) => forOne?.(this, candidate)), ...this.general];
  }

  /** A log with no times may be of any period. */
  isRecent(activity: Pick<Activity, "last"> | undefined): boolean {
    return activity !== undefined && (activity.last === undefined || Date.parse(activity.last) >= this.period.since);
  }

  gapsOn({ dataset, column }: Endpoint): GraphGap[] {
    return this.graph.gapsAt(dataset).filter((gap) => mayHideReader(gap, dataset, column));
  }
}

export function isRelation({ kind }: Dataset): boolean {
  return kind === "table" || kind === "view";
}

function failures(check: (condition: ConditionTest) => Objection[] | undefined): Failure[] {
  return (Object.keys(CONDITIONS) as DropCondition[]).flatMap((condition) =>
    uniqueValues(check(CONDITIONS[condition]) ?? []).map((objection) => ({ condition, ...objection })),
  );
}

const CLOSE_GAPS = "Close each gap: `lineage gaps` says how.";

function projectWideGaps({ graph }: DropProof): Objection[] {
  const count = graph.projectWideGaps().filter((gap) => !isUnknownRoutine(gap)).length;
  const reason = `${count === 1 ? "1 gap" : `${count} gaps`} could involve any table`;
  return count > 0 ? [{ reason, remedy: CLOSE_GAPS }] : [];
}

function isUnknownRoutine({ cause }: GraphGap): boolean {
  return cause.type === "unknown-routine";
}

function ownGaps(proof: DropProof, candidate: DropCandidate): Objection[] {
  return proof.gapsOn(candidate).map(({ kind }) => ({ reason: `${kind} touches it`, remedy: CLOSE_GAPS }));
}

function mayHideReader(gap: GraphGap, table: string, column: string | null): boolean {
  // A column that a star or a guess may read has an edge already. A missing one may be this one, misspelt.
  if (gap.kind === "missing-column") return column !== null && gap.datasets.includes(table);
  const isOfTables = GAP_KINDS[gap.kind].grain === "dataset";
  // Whatever may read one of a table's columns needs the table.
  if (column === null)
    return isOfTables && gap.touches.some((touch) => touch.dataset === table && touch.hides !== "upstream");
  return (isOfTables || gap.kind !== "unexpanded-star") && hides(gap, table, "downstream", column);
}

function dependents(proof: DropProof, candidate: DropCandidate): Objection[] {
  const { table, column, test } = candidate;
  const constraints = (table.constraints ?? [])
    .filter((constraint) => needsIt(constraint, column) && (!constraint.runs || proof.isRecent(constraint.runs)))
    .map(({ kind, file, line }) => `a ${kind} depends on it (${file}:${line})`);
  const writers = column === null ? tableWriters(proof, table.name) : columnWriters(proof, candidate);
  return [
    ...constraints.slice(0, MOST_NAMED),
    ...(column === null && test !== undefined ? [`${test} tests it, and must go first`] : []),
    ...unique(writers).slice(0, MOST_NAMED),
  ].map((reason) => ({ reason, remedy: "Change or remove what depends on it, and scan again." }));
}

const NEEDS_TABLE = new Set<Constraint["kind"]>([
  "foreign key",
  "type",
  "child table",
  "command",
  "use of its sequence",
  "publication",
]);

/** An index goes with its column, and most other constraints with their table. A publication, or a foreign key with no list, may mean any column. */
function needsIt({ kind, words }: Constraint, column: string | null): boolean {
  return (
    kind !== "index" &&
    kind !== "table constraint" &&
    kind !== "statement" &&
    (column === null
      ? NEEDS_TABLE.has(kind)
      : words.includes(column.toLowerCase()) ||
        (words.length === 0 && (kind === "foreign key" || kind === "publication")))
  );
}

/** A load that names a column, or fills it by position, fails without it. */
function columnWriters({ writers, graph }: DropProof, subject: Endpoint): string[] {
  const ids = new Set(ownEdges(graph, subject).map(({ step }) => step));
  return (writers.get(subject.dataset) ?? [])
    .filter(({ id, action }) => ids.has(id) && !ACTIONS[action].defines)
    .map(({ file, line }) => `${file}:${line} writes it, and must change first`);
}

/** A statement that only loads the table goes with it. These writers would take something else down. */
function tableWriters(proof: DropProof, table: string): string[] {
  const steps = (proof.writers.get(table) ?? []).filter(({ origin, reported }) => origin !== "declared" && !reported);
  const isLoaded = steps.some(({ reads }) => reads.some((read) => read !== table));
  const triggersFirst = steps.toSorted((a, b) => Number(!a.facts?.firedBy) - Number(!b.facts?.firedBy));
  return triggersFirst.flatMap(({ action, name, reads, writes, runs, facts, file, line }) => {
    const at = `(${file}:${line})`;
    if (ACTIONS[action].defines) return [];
    const { kind, table: fired } = facts?.firedBy ?? {};
    // A table's own triggers go with it.
    if (kind) return fired === table ? [] : `a ${kind} on ${fired} writes it ${at}`;
    if (name !== undefined) return `${name} writes it, and would fail ${at}`;
    const others = writes.filter((other) => other !== table);
    if (others.length > 0) return `the statement that writes it also writes ${firstFew(others)} ${at}`;
    const isProgram =
      ACTIONS[action].changesRows &&
      (!isLoaded || (action === "insert" && reads.every((read) => read === table))) &&
      proof.isRecent(runs);
    return isProgram ? `a program wrote to it in the period, and would fail ${at}` : [];
  });
}

function findUnknownRelations(proof: DropProof, steps: readonly Step[]): string[] {
  const { graph, selected, writers } = proof;
  const queried = new Set([
    ...selected.filter(({ usage }) => proof.isRecent(usage)).map(({ name }) => name),
    ...steps.filter(({ runs }) => runs?.count && proof.isRecent(runs)).flatMap(({ reads }) => reads),
  ]);
  const builtOn = new Set(steps.flatMap(({ action, reads }) => (action === "select" ? [] : reads)));
  const unknown: string[] = [];
  for (const name of queried) {
    const dataset = graph.dataset(name);
    if (!dataset || !isRelation(dataset) || isSystemTable(name)) continue;
    const own = writers.get(name) ?? [];
    if (dataset.kind === "view") for (const { reads } of own) for (const base of reads) queried.add(base);
    // People also list under `sources` what they have not looked into. True raw data has a pipeline that reads it.
    const isRaw = dataset.source && dataset.kind !== "view" && builtOn.has(name);
    if (own.length === 0 && !isRaw) unknown.push(name);
  }
  return unknown.sort();
}

function unknownDefinitions({ unknownRelations, unknownRoutines }: DropProof): Objection[] {
  const routines = unknownRoutines.flatMap(({ cause }) => (cause.type === "unknown-routine" ? cause.routine : []));
  const objection = (names: readonly string[], verb: string, risk: string, remedy: string): Objection[] => {
    const [was, it] = names.length === 1 ? ["was", "it"] : ["were", "each"];
    const reason = `${firstFew(names)} ${was} ${verb} with no known definition, so ${it} may ${risk} any table`;
    return names.length > 0 ? [{ reason, remedy }] : [];
  };
  return [
    ...objection(
      unknownRelations,
      "queried",
      "be a view over",
      "Scan a dump of the schema, or import the live server. List under `sources` a raw table that others are built from.",
    ),
    ...objection(
      routines,
      "called",
      "read",
      "Scan the SQL that creates each routine, or accept its gap if it reads no table.",
    ),
  ];
}

const PARTIAL_LOGS: Readonly<Record<NonNullable<Hole["partial"]>["holds"], string>> = {
  slow: "seems to hold only slow statements",
  sample: "seems to hold only a sample of the statements",
  writes: "holds no plain SELECT, so it may record only writes",
};
const LOG_EVERYTHING =
  "Import a log of every statement (in PostgreSQL, log_statement = 'all') for each day of the period, or shorten it with --days.";

function holesInAllLogs({ graph, period }: DropProof): Objection[] {
  const logs = graph.logs();
  if (logs.length > 0) return holeObjections(holesIn(logs, period), "the logs");
  const reason = "no query history has been imported, so there are no logs to cover the period";
  return [{ reason, remedy: LOG_EVERYTHING }];
}

/** Another server's logs say nothing of a table. */
function holesInOwnLogs(proof: DropProof, { dataset }: DropCandidate): Objection[] {
  const { graph, period, selected, general, holesByDatabase } = proof;
  const database = databaseOf(dataset);
  if (database === "" || general.some(({ condition }) => condition === "whole-logs")) return [];
  return getOrAdd(holesByDatabase, database, () =>
    selected.some(({ name }) => databaseOf(name) === database)
      ? holeObjections(holesIn(logsOfServer(graph.logs(), database), period), `the logs of ${database}`)
      : [{ reason: `the logs show no SELECT in ${database}`, remedy: LOG_EVERYTHING }],
  );
}

function holeObjections(holes: readonly Hole[], logs: string): Objection[] {
  if (holes.length === 0) return [];
  const day = (time: number): string => new Date(time).toISOString().slice(0, 10);
  const days = holes.map(({ since, until }) => `${day(since)} to ${day(until)}`);
  const partial = holes.flatMap(({ partial }) => (partial ? `${partial.log} ${PARTIAL_LOGS[partial.holds]}` : []));
  return [...unique(partial).slice(0, MOST_NAMED), `${logs} do not cover ${firstFew(days, "more stretches")}`].map(
    (reason) => ({ reason, remedy: LOG_EVERYTHING }),
  );
}

/** Empty for a name that is not written in full. */
function databaseOf(name: string): string {
  const parts = name.split(".");
  return parts.length > 2 ? (parts[0] as string) : "";
}
