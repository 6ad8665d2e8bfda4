// Where the data is no longer what a recorded run read or wrote, so that a difference is not that script's doing.

import { type RecordedRun, type Records, standingRuns, type Version, versionsIn } from "../model/records.ts";
import { minute } from "../report/text.ts";
import { matchOf } from "./records/verify.ts";
import type { Workspace } from "./workspace.ts";

/** By the records alone. `names` are the records' own. */
export function outdatedRuns(records: Records, names: ReadonlySet<string | undefined>): string[] {
  const versions = versionsIn(records);
  const outdated = standingRuns(records).flatMap(({ run, outputs }) => {
    const own = outputs.filter(({ name }) => names.has(name));
    const moved = (own.length > 0 ? run.inputs : []).flatMap(({ name, sha256, version }) => {
      const latest = versions.get(name)?.at(-1);
      const isOwnOutput = run.outputs.some((output) => output.name === name);
      return latest && latest.sha256 !== sha256 && !isOwnOutput
        ? `"${run.name}" read version ${version} of ${name}, which is now at version ${latest.version}. Run it again.`
        : [];
    });
    const unmade = own.flatMap(({ name, untouched }) => {
      const latest = versions.get(name)?.at(-1);
      if (!latest || latest.failedRun) return [];
      if (!latest.run && !latest.receipt)
        return `No record says what made version ${latest.version} of ${name}.${untouched ? ` "${run.name}" did not touch it.` : ""}`;
      return untouched ? leftAsItWas(run, latest, records) : [];
    });
    return [...moved, ...unmade];
  });
  return [
    ...[...names].flatMap((name) => (name ? failedWrite(name, versions.get(name)?.at(-1), records) : [])),
    ...outdated,
  ];
}

/** A script may rightly skip its work, as make does, while its inputs are those that the output was made from. */
function leftAsItWas(run: RecordedRun, { name, version }: Version, { runs }: Records): string[] {
  const writers = runs.filter((one) => one.failure === undefined && wrote(one, name));
  const maker = writers.findLast((one) => one.name === run.name) ?? writers.at(-1);
  const isInPlace = run.inputs.some((input) => input.name === name);
  return (isInPlace ? [] : run.inputs).flatMap((input) => {
    const earlier = maker?.inputs.find((one) => one.name === input.name);
    if (earlier?.sha256 === input.sha256) return [];
    const source = earlier ? `was made from version ${earlier.version}` : "was not made from it";
    return `"${run.name}" read version ${input.version} of ${input.name} but did not touch ${name}, whose version ${version} ${source}. Check the script, and run it again.`;
  });
}

/** It stands until a later record shows the dataset as a sound run or a receipt left it. */
function failedWrite(name: string, latest: Version | undefined, { runs, receipts }: Records): string[] {
  const last = runs.findLast((run) => wrote(run, name));
  if (last?.failure === undefined) return [];
  const failed = `"${last.name}" failed at ${minute(last.finished)} UTC (${last.failure})`;
  if (latest?.failedRun)
    return [
      `${failed}, and version ${latest.version} of ${name} is what it left, which may be incomplete. Run it again, and the steps after it.`,
    ];
  const isSeenSince =
    receipts.some((receipt) => receipt.name === name && receipt.recorded > last.finished) ||
    runs.some(
      ({ started, inputs }) => started > last.finished && inputs.some((input) => input.name === name && input.sha256),
    );
  return isSeenSince ? [] : [`${failed}, and may have left ${name} incomplete. Run it again.`];
}

function wrote({ outputs }: RecordedRun, name: string): boolean {
  return outputs.some((output) => output.name === name && !output.untouched);
}

/** The files, of those that are here, whose bytes are not their latest version's. */
export async function unrecordedChanges(
  { root, records }: Workspace,
  names: ReadonlySet<string | undefined>,
): Promise<string[]> {
  const notes: string[] = [];
  for (const [name, versions] of versionsIn(records)) {
    const latest = versions.at(-1);
    if (names.has(name) && latest?.file === name && (await matchOf(root, name, latest.sha256)) === "changed")
      notes.push(`${name} has changed since version ${latest.version} was recorded.`);
  }
  return notes;
}

export async function stalenessOf(workspace: Workspace, datasets: readonly string[]): Promise<string[]> {
  const { graph, records } = workspace;
  const names = new Set(datasets.map((name) => graph.dataset(name)?.recordedAs));
  return [...outdatedRuns(records, names), ...(await unrecordedChanges(workspace, names))];
}
