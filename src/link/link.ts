// Derives the datasets and gaps from every input's facts. It runs afresh after each change, so the order of scans
// cannot show in the result.

import { compareText } from "../model/collections.ts";
import type { Dataset } from "../model/dataset.ts";
import { type GraphGap, rankOf } from "../model/gap.ts";
import type { InputStep } from "../model/input.ts";
import { RUNS_FILE } from "../model/records.ts";
import type { Config } from "../project/declarations/config.ts";
import { configsIn, type Declared, NO_RECORDS } from "../sources/declared.ts";
import { applyDataNotes } from "./declarations/data-notes.ts";
import { Declarations } from "./declarations/declarations.ts";
import { linkManualSteps, type ManualStep } from "./declarations/manual-steps.ts";
import { applyNotes } from "./declarations/notes.ts";
import { RecordedData } from "./declarations/recorded-data.ts";
import { linkRuns } from "./declarations/run-steps.ts";
import { settledGaps } from "./gaps/accepted-gaps.ts";
import { GapList } from "./gaps/gap-list.ts";
import { addGarbledNameGaps } from "./gaps/garbled-names.ts";
import { withIncludeGaps } from "./gaps/includes.ts";
import { addIndirectWriteGaps } from "./gaps/indirect-writes.ts";
import { type Account, addMentionGaps } from "./gaps/mentions.ts";
import { addOriginGaps } from "./gaps/origin-gaps.ts";
import { addSharedNameGaps } from "./gaps/shared-names.ts";
import { addStatementGaps } from "./gaps/statement-gaps.ts";
import { addTransferGaps, type Crossing, findCrossings } from "./gaps/transfers.ts";
import { addUnwrittenColumnGaps } from "./gaps/unwritten-columns.ts";
import { applyHistory, findTwins, withoutRepeats } from "./history/logged-steps.ts";
import { addSuspectedScriptGaps } from "./history/suspected-scripts.ts";
import { applySchemaTies, supersededSteps } from "./names/constraints-and-removals.ts";
import { addContestedGaps, applyOwnNotes } from "./names/dbt-notes.ts";
import { Definitions, type LinkedInput } from "./names/definitions.ts";
import { Nodes, toDataset } from "./names/nodes.ts";
import { Scopes } from "./names/scopes.ts";
import { applySteersAndPartitions } from "./names/steers-and-partitions.ts";
import { applyOrder } from "./order/dataset-order.ts";

export interface LinkedGraph {
  readonly datasets: readonly Dataset[];
  /** The dataset's name for each key. */
  readonly names: ReadonlyMap<string, string>;
  readonly gaps: readonly GraphGap[];
  /** For each logged step that is also in the repository, the id of the repository's. */
  readonly twins: ReadonlyMap<string, string>;
  /** The ids of steps that define a view which a later migration defines again. */
  readonly superseded: readonly string[];
  /** Hand-written steps and recorded runs, by the path of the file that declares them. */
  readonly declaredSteps: ReadonlyMap<string, readonly InputStep[]>;
}

/** Each stage needs all that the stages before it have settled. */
export function link(unordered: readonly LinkedInput[], declared: readonly Declared[]): LinkedGraph {
  // Files come first, so that a gap points to one where it can.
  const ordered = withIncludeGaps(unordered).sort(
    (a, b) => Number(a.runs !== undefined) - Number(b.runs !== undefined) || compareText(a.path, b.path),
  );
  const graph = joinNames(ordered);
  const { inputs, nodes, definitions, twins, gaps } = graph;
  const stated = applyDeclarations(graph, declared);
  findGaps(graph, stated, new Scopes(ordered, declared));
  const { configs, crossings, manualSteps, runSteps } = stated;
  return {
    twins,
    superseded: supersededSteps(inputs, nodes, definitions),
    datasets: nodes.all.map(toDataset),
    names: new Map([...nodes.byKey].map(([key, { name }]) => [key, name])),
    gaps: settledGaps(gaps, configs, crossings).sort(
      (a, b) =>
        rankOf(a.kind) - rankOf(b.kind) || compareText(a.file ?? "", b.file ?? "") || (a.line ?? 0) - (b.line ?? 0),
    ),
    declaredSteps: new Map([
      ...configs.map(
        ({ path }) => [path, manualSteps.filter(({ place }) => place.file === path).map(({ step }) => step)] as const,
      ),
      [RUNS_FILE, runSteps],
    ]),
  };
}

interface JoinedGraph {
  /** A logged step that a file also has is left out. */
  readonly inputs: readonly LinkedInput[];
  readonly definitions: Definitions;
  readonly twins: ReadonlyMap<string, string>;
  readonly nodes: Nodes;
  readonly gaps: GapList;
}

/** Settles which keys are one dataset, and gives each dataset what the inputs say of it. */
function joinNames(ordered: readonly LinkedInput[]): JoinedGraph {
  const definitions = new Definitions(ordered);
  const twins = findTwins(ordered, definitions.names);
  const inputs = ordered.map((input) => withoutRepeats(input, twins));
  const nodes = new Nodes(inputs, definitions);
  const gaps = new GapList();
  applyHistory(inputs, nodes);
  applySchemaTies(inputs, nodes, definitions);
  applyOrder(inputs, nodes, definitions.order);
  applyOwnNotes(inputs, nodes, gaps);
  return { inputs, definitions, twins, nodes, gaps };
}

/** What people have stated, in lineage.yaml and in the records. */
interface Stated {
  readonly configs: readonly Config[];
  readonly declarations: Declarations;
  readonly crossings: readonly Crossing[];
  readonly manualSteps: readonly ManualStep[];
  readonly runSteps: readonly InputStep[];
  /** The steps of both kinds. */
  readonly accounts: readonly Account[];
}

/** Steps come before notes, since a step can make a dataset that a note speaks of. */
function applyDeclarations({ inputs, nodes, gaps }: JoinedGraph, declared: readonly Declared[]): Stated {
  const configs = configsIn(declared);
  const [records = NO_RECORDS] = declared.flatMap((each) => ("records" in each ? each.records : []));
  const declarations = new Declarations(configs, nodes, gaps);
  const recorded = new RecordedData(records, configs, inputs, declarations);
  declarations.addDeclaredDatasets();
  const crossings = findCrossings(inputs, nodes);
  const manualSteps = linkManualSteps(configs, declarations, crossings);
  declarations.noteContestedNames();
  const runSteps = linkRuns(recorded, gaps);
  applyNotes(configs, declarations);
  applyDataNotes(configs, declarations);
  recorded.settleOrigins();
  const accounts = [
    ...manualSteps.map(({ step }) => ({ step, files: [step.name ?? ""] })),
    ...runSteps.map((step, at) => ({ step, files: recorded.runs[at]?.run.code.map(({ file }) => file) ?? [] })),
  ];
  return { configs, declarations, crossings, manualSteps, runSteps, accounts };
}

/** The gaps of origin come last, since they are about whatever nothing else has explained. */
function findGaps({ inputs, definitions, nodes, gaps }: JoinedGraph, stated: Stated, scopes: Scopes): void {
  const { declarations, crossings, manualSteps, accounts } = stated;
  const statedSteps = accounts.map(({ step }) => step);
  addStatementGaps(inputs, nodes, gaps);
  addGarbledNameGaps(inputs, nodes, gaps);
  addSuspectedScriptGaps(inputs, statedSteps, declarations);
  addMentionGaps(inputs, accounts, nodes, gaps);
  addTransferGaps(crossings, manualSteps, gaps);
  addIndirectWriteGaps(
    inputs,
    manualSteps.map(({ step }) => step),
    nodes,
    gaps,
  );
  const undecided = addSharedNameGaps(inputs, scopes, nodes, gaps);
  applySteersAndPartitions(inputs, nodes);
  addUnwrittenColumnGaps(
    inputs,
    statedSteps.flatMap(({ writes }) => writes),
    nodes,
    gaps,
  );
  addOriginGaps(nodes, definitions.names, undecided, gaps);
  addContestedGaps(nodes, definitions.names, gaps);
}
