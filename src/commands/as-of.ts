import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { InputError } from "../model/errors.ts";
import { DAY_MS, periodOf } from "../model/runs.ts";
import { findProject, type ProjectOptions } from "../project/location.ts";
import { copyStore } from "../store/writer.ts";
import { isDateAlone, parseTime } from "../text/times.ts";
import { LineageGraph, openGraph } from "./lineage-graph.ts";
import { updateStore } from "./update-store.ts";

/**
 * The graph with the logs replayed only up to a time, on a copy of the store. Scanned files stay as they are now.
 * A date with no time means the end of that day, in UTC.
 */
export async function openGraphAsOf(time: string | Date, options: ProjectOptions = {}): Promise<LineageGraph> {
  const replayUntil = momentOf(time);
  const folder = mkdtempSync(join(tmpdir(), "lineage-"));
  const cleanUp = (): void => rmSync(folder, { recursive: true, force: true });
  const db = join(folder, "lineage.db");
  try {
    const location = findProject(options);
    requireLogsBy(replayUntil, options);
    await copyStore(location.db, db);
    await updateStore({ ...location, db }, "import", () => ({ replayUntil }));
    return new LineageGraph(db, { asOf: new Date(replayUntil), remove: cleanUp });
  } catch (error) {
    cleanUp();
    throw error;
  }
}

function requireLogsBy(until: number, options: ProjectOptions): void {
  const current = openGraph(options);
  try {
    if (current.logs().length === 0)
      throw new InputError(
        "--as-of replays query history, and none has been imported. Run `lineage import FILE` first.",
      );
    const { first } = periodOf(current.logs());
    if (first !== undefined && until < Date.parse(first))
      throw new InputError(`The imported logs begin at ${first}. Give --as-of a later time.`);
  } finally {
    current.close();
  }
}

function momentOf(time: string | Date): number {
  try {
    return parseTime(time) + (typeof time === "string" && isDateAlone(time) ? DAY_MS - 1 : 0);
  } catch {
    throw new InputError(`--as-of takes a date or a time, such as 2026-12-01 or "2026-12-01 14:00", and not ${time}.`);
  }
}
