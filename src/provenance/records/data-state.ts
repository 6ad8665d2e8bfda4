// A dataset as it is now: its checksum, its rows and its columns.

import { type DataLocation, locationName } from "../../model/data.ts";
import type { DataState, Version } from "../../model/records.ts";
import { NoData } from "../data/engine.ts";
import type { DataSources } from "../data/sources.ts";
import { problemIn } from "../workspace.ts";
import { checksumOf } from "./checksum.ts";

export interface StateReader {
  readonly root: string;
  readonly data: DataSources;
  readonly versions: ReadonlyMap<string, readonly Version[]>;
  readonly warnings: string[];
}

/** Bytes that were counted before are not read again. A file whose rows cannot be read still has its checksum. */
export async function shapeOfFile(
  file: string,
  sha256: string,
  { data, versions, warnings }: StateReader,
): Promise<Pick<DataState, "rows" | "columns">> {
  const known = versions.get(file)?.find((version) => version.sha256 === sha256 && version.rows !== undefined);
  if (known) return { rows: known.rows, columns: known.columns };
  try {
    const table = await data.open({ file });
    return { rows: await table.count(), columns: table.columns };
  } catch (error) {
    if (!(error instanceof NoData)) warnings.push(`${problemIn(error)} Its rows were not counted.`);
    return {};
  }
}

/** What a run reads or writes. */
export interface RunData {
  /** Absent for a dataset whose data we cannot reach. */
  readonly location?: DataLocation | undefined;
  readonly dataset?: string | undefined;
}

function nameOf({ location, dataset }: RunData): string {
  return location ? locationName(location) : (dataset as string);
}

/** The name that its versions go by, without reading its rows. */
export async function recordedNameOf(target: RunData, data: DataSources): Promise<string> {
  const { location } = target;
  if (!location || !(await isTable(location, target, data))) return nameOf(target);
  return data.open(location, target.dataset).then(
    ({ name }) => name,
    () => nameOf(target),
  );
}

async function isTable({ file, table }: DataLocation, { dataset }: RunData, data: DataSources): Promise<boolean> {
  return file === undefined || table !== undefined || (dataset !== undefined && (await data.isDatabase(file)));
}

export async function statesOf(targets: readonly RunData[], reader: StateReader): Promise<DataState[]> {
  const states = new Map<string, DataState>();
  for (const target of targets) {
    const state = await stateOf(target, reader);
    states.set(state.name, state);
  }
  return [...states.values()];
}

async function stateOf(target: RunData, reader: StateReader): Promise<DataState> {
  const { root, data, warnings } = reader;
  const { location, dataset } = target;
  if (!location) {
    warnings.push(`${dataset} has no \`data\` in lineage.yaml, so it is recorded with no checksum or row count.`);
    return { name: nameOf(target), dataset };
  }
  const { file, env } = location;
  if (file === undefined || (await isTable(location, target, data))) {
    const table = await data.open(location, dataset);
    const { name, columns } = table;
    return { name, dataset, file, env, table: table.location.table, ...(await table.checksum()), columns };
  }
  const sha256 = await checksumOf(root, file);
  return { name: file, dataset, file, sha256, ...(await shapeOfFile(file, sha256, reader)) };
}
