// Where the data is no longer what a recorded run read or wrote, so that a difference is not that script's doing.

import { type Records, standingRuns, versionsIn } from "../model/records.ts";
import { matchOf } from "./verify.ts";
import type { Workspace } from "./workspace.ts";

/** By the records alone. `names` are the records' own. */
export function outdatedRuns(records: Records, names: ReadonlySet<string | undefined>): string[] {
  const versions = versionsIn(records);
  return standingRuns(records).flatMap(({ run, outputs }) => {
    const own = outputs.filter(({ name }) => names.has(name));
    const moved = (own.length > 0 ? run.inputs : []).flatMap(({ name, sha256, version }) => {
      const latest = versions.get(name)?.at(-1);
      const isOwnOutput = run.outputs.some((output) => output.name === name);
      return latest && latest.sha256 !== sha256 && !isOwnOutput
        ? `"${run.name}" read version ${version} of ${name}, which is now at version ${latest.version}. Run it again.`
        : [];
    });
    const replaced = own.flatMap(({ name }) => {
      const latest = versions.get(name)?.at(-1);
      return latest && !latest.run && !latest.receipt
        ? `No record says what made version ${latest.version} of ${name}.`
        : [];
    });
    return [...moved, ...replaced];
  });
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
