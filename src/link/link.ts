// Derives the datasets and gaps from every input's facts. It runs afresh after each change, so the order of scans
// cannot show in the result.

import { compareText } from "../model/collections.ts";
import type { Dataset } from "../model/dataset.ts";
import { type GraphGap, rankOf } from "../model/gap.ts";
import type { InputStep } from "../model/input.ts";
import { RUNS_FILE } from "../model/records.ts";
import { configsIn, type Declared, NO_RECORDS } from "../sources/declared.ts";
import { applyDataNotes } from "./declarations/data-notes.ts";
import { Declarations } from "./declarations/declarations.ts";
import { linkManualSteps } from "./declarations/manual-steps.ts";
import { applyNotes } from "./declarations/notes.ts";
import { RecordedData } from "./declarations/recorded-data.ts";
import { linkRuns } from "./declarations/run-steps.ts";
import { settledGaps } from "./gaps/accepted-gaps.ts";
import { GapList } from "./gaps/gap-list.ts";
import { addGarbledNameGaps } from "./gaps/garbled-names.ts";
import { withIncludeGaps } from "./gaps/includes.ts";
import { addIndirectWriteGaps } from "./gaps/indirect-writes.ts";
import { addMentionGaps } from "./gaps/mentions.ts";
import { addOriginGaps } from "./gaps/origin-gaps.ts";
import { addSharedNameGaps } from "./gaps/shared-names.ts";
import { addStatementGaps } from "./gaps/statement-gaps.ts";
import { addTransferGaps, findCrossings } from "./gaps/transfers.ts";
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

export function link(unordered: readonly LinkedInput[], declared: readonly Declared[]): LinkedGraph {
  const configs = configsIn(declared);
  const [records = NO_RECORDS] = declared.flatMap((each) => ("records" in each ? each.records : []));
  // Files come first, so that a gap points to one where it can.
  const ordered = withIncludeGaps(unordered).sort(
    (a, b) => Number(a.runs !== undefined) - Number(b.runs !== undefined) || compareText(a.path, b.path),
  );
  const definitions = new Definitions(ordered);
  const twins = findTwins(ordered, definitions.names);
  const inputs = ordered.map((input) => withoutRepeats(input, twins));
  const nodes = new Nodes(inputs, definitions);
  applyHistory(inputs, nodes);
  applySchemaTies(inputs, nodes, definitions);
  applyOrder(inputs, nodes, definitions.order);
  const list = new GapList();
  applyOwnNotes(inputs, nodes, list);
  const declarations = new Declarations(configs, nodes, list);
  const recorded = new RecordedData(records, configs, inputs, declarations);
  declarations.addDeclaredDatasets();
  const crossings = findCrossings(inputs, nodes);
  const steps = linkManualSteps(configs, declarations, crossings);
  declarations.noteContestedNames();
  const runSteps = linkRuns(recorded, list);
  applyNotes(configs, declarations);
  applyDataNotes(configs, declarations);
  recorded.settleOrigins();
  addStatementGaps(inputs, nodes, list);
  addGarbledNameGaps(inputs, nodes, list);
  const accounts = [
    ...steps.map(({ step }) => ({ step, files: [step.name ?? ""] })),
    ...runSteps.map((step, at) => ({ step, files: recorded.runs[at]?.run.code.map(({ file }) => file) ?? [] })),
  ];
  addSuspectedScriptGaps(
    inputs,
    accounts.map(({ step }) => step),
    declarations,
  );
  addMentionGaps(inputs, accounts, nodes, list);
  addTransferGaps(crossings, steps, list);
  addIndirectWriteGaps(
    inputs,
    steps.map(({ step }) => step),
    nodes,
    list,
  );
  const undecided = addSharedNameGaps(inputs, new Scopes(ordered, declared), nodes, list);
  applySteersAndPartitions(inputs, nodes);
  const declaredWrites = [...steps.map(({ step }) => step), ...runSteps].flatMap(({ writes }) => writes);
  addUnwrittenColumnGaps(inputs, declaredWrites, nodes, list);
  addOriginGaps(nodes, definitions.names, undecided, list);
  addContestedGaps(nodes, definitions.names, list);
  return {
    twins,
    superseded: supersededSteps(inputs, nodes, definitions),
    datasets: nodes.all.map(toDataset),
    names: new Map([...nodes.byKey].map(([key, { name }]) => [key, name])),
    gaps: settledGaps(list, configs, crossings).sort(
      (a, b) =>
        rankOf(a.kind) - rankOf(b.kind) || compareText(a.file ?? "", b.file ?? "") || (a.line ?? 0) - (b.line ?? 0),
    ),
    declaredSteps: new Map([
      ...configs.map(
        ({ path }) => [path, steps.filter(({ place }) => place.file === path).map(({ step }) => step)] as const,
      ),
      [RUNS_FILE, runSteps],
    ]),
  };
}
