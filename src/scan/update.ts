// What every command that changes the graph does: read what changed, link, and store, in one transaction.

import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { missingTallies } from "../graph/coverage.ts";
import type { LinkedInput } from "../link/definitions.ts";
import { type LinkedGraph, link } from "../link/link.ts";
import { digest } from "../model/digest.ts";
import { InputError } from "../model/errors.ts";
import { NO_FACTS } from "../model/input.ts";
import { RUNS_FILE } from "../model/records.ts";
import type { ImportedLog } from "../model/runs.ts";
import type { StoredDocument } from "../sources/documents.ts";
import type { PathOptions } from "../sources/files/settings.ts";
import { loggedJob } from "../sources/history/job.ts";
import { replay } from "../sources/history/replay/replay.ts";
import type { Project } from "../sources/project.ts";
import { readRecords } from "../sources/records.ts";
import { explained } from "../store/connection.ts";
import { packStep } from "../store/edge-rows.ts";
import type { HistoryStore } from "../store/history.ts";
import type { StoreReader } from "../store/reader.ts";
import { type AddedInput, type Change, StoreWriter } from "../store/writer.ts";
import type { Input, Reading } from "./file-reader.ts";
import { withIncludeGaps } from "./includes.ts";
import { logGaps } from "./log-gaps.ts";
import { linkNearby } from "./nearby.ts";
import { partsOf } from "./part-reader.ts";
import { ownersOf, planScan } from "./plan.ts";
import { type Progress, refresh } from "./refresh.ts";
import { outlineOf, type ScanSummary, summarize } from "./summary.ts";

/** `coverage` can count this many datasets as it answers. Past that, a scan counts them for it. */
const MOST_UNTALLIED = 20_000;

/** What the store holds when a command starts. */
export interface Before {
  readonly root: string;
  readonly scanPaths: ReadonlyMap<string, PathOptions>;
  readonly inputs: ReadonlyMap<string, Input>;
  readonly logs: ReadonlyMap<number, ImportedLog>;
  readonly documents: readonly StoredDocument[];
  /** Undefined before the first snapshot. */
  readonly graph: StoreReader | undefined;
  /** Makes the store if there is none. */
  openHistory(): HistoryStore;
}

/** What a command wants of it. */
interface Request {
  readonly command: "scan" | "forget" | "import";
  /** Set where the logs have changed. */
  readonly replayUntil?: number | undefined;
  /** Set where they have changed. */
  readonly documents?: readonly StoredDocument[] | undefined;
  readonly scanning: readonly string[];
  readonly scanPaths: ReadonlyMap<string, PathOptions>;
}

interface UpdateOptions {
  readonly onProgress?: Progress | undefined;
  /** For a store that is not where it was made. */
  readonly root?: string | undefined;
}

export async function update(
  project: Project,
  options: UpdateOptions,
  ask: (before: Before) => Promise<Request>,
): Promise<ScanSummary> {
  // A new store is made only once there is something to put in it.
  const isNew = !existsSync(project.db);
  let store: StoreWriter | undefined;
  const open = (): StoreWriter => {
    if (store) return store;
    store = new StoreWriter(project.db);
    if (isNew && store.latest())
      throw new InputError(`${project.db} was written by another command while this one ran. Run it again.`);
    return store;
  };
  try {
    const existing = isNew ? undefined : open();
    const latest = existing?.latest();
    const before: Before = {
      root: options.root ?? (latest && existsSync(latest.root) ? latest.root : project.root),
      scanPaths: existing?.scanPaths<PathOptions>() ?? new Map(),
      inputs: existing?.inputs<Reading>() ?? new Map(),
      logs: existing?.history().imports() ?? new Map(),
      documents: existing?.documents() ?? [],
      graph: latest && existing?.reader(),
      openHistory: () => open().history(),
    };
    const request = await ask(before);
    const { change, summary, touched } = await prepare(before, request, options.onProgress);
    const samePaths = digest([...before.scanPaths].sort()) === digest([...request.scanPaths].sort());
    const unchanged =
      latest &&
      samePaths &&
      request.replayUntil === undefined &&
      !request.documents &&
      change.added.length + change.retired.length === 0;
    const snapshot = unchanged ? latest.snapshot : open().write(change);
    if (request.documents) open().keepDocuments(request.documents);
    open().touch(touched);
    open().keepTallies(MOST_UNTALLIED, missingTallies);
    open().commit();
    return { ...summary, snapshot, changed: !unchanged, db: project.db };
  } catch (error) {
    if (isNew) store?.discardIfEmpty();
    throw explained(error, project.db);
  } finally {
    store?.close();
  }
}

interface Prepared {
  readonly change: Change<Reading | null>;
  readonly summary: Omit<ScanSummary, "snapshot" | "changed" | "db">;
  readonly touched: readonly Input[];
}

async function prepare(
  { root, inputs: stored, logs, documents, graph: storedGraph, openHistory }: Before,
  request: Request,
  onProgress: Progress | undefined,
): Promise<Prepared> {
  const { command, scanning, scanPaths, replayUntil } = request;
  const history = replayUntil === undefined ? undefined : openHistory();
  const jobs = history && replay(() => history.runs(replayUntil ?? 0)).map(loggedJob);
  const isUnder = (paths: Iterable<string>, path: string): boolean => ownersOf(root, path, paths).length > 0;
  const all = [...stored.values()];
  const elsewhere = all.filter(
    ({ path, kind, reading }) =>
      reading?.dbt ||
      (kind !== "log" && kind !== "imported" && !isUnder(scanning, path) && isUnder(scanPaths.keys(), path)),
  );
  const imported = [...(history?.imports() ?? logs).values()];
  const plan = await planScan(root, scanning, scanPaths, elsewhere, imported, partsOf(request.documents ?? documents));
  const storedFiles = all.filter(({ kind }) => kind !== "config");
  const { inputs, fresh, touched } = refresh(root, plan, storedFiles, jobs, onProgress);
  const records = readRecords(root);
  const declaring = [...plan.configs, ...records.files];
  const retired = all.filter(({ path }) => !inputs.has(path) && !declaring.some((file) => file.path === path));
  const linked = [...withIncludeGaps([...inputs.values()]), ...logGaps(imported, Number.isFinite(replayUntil))];
  const linkWith = (some: readonly LinkedInput[]): LinkedGraph => link(some, plan.configs, records);
  const edits = [...fresh.values()].map((current) => ({ old: stored.get(current.path) as Input, current }));
  const onlyEdits =
    !history &&
    retired.length === 0 &&
    declaring.every(({ path, sha256 }) => stored.get(path)?.sha256 === sha256) &&
    edits.every(({ old, current }) => old && isDeepStrictEqual(old.reading?.includes, current.reading.includes));
  const nearby = storedGraph && onlyEdits ? linkNearby(edits, linked, storedGraph, linkWith) : undefined;
  const graph = nearby ?? linkWith(linked);
  const declared = nearby ? [] : declaredInputs(declaring, graph);
  const added = [...fresh.values(), ...declared.filter(({ path, stamp }) => stored.get(path)?.stamp !== stamp)];
  const { datasets } = graph;
  const change = {
    command,
    root,
    scanPaths,
    added,
    retired: retired.map(({ path }) => path),
    datasets,
    whole: nearby ? undefined : graph,
  };
  const outline = outlineOf(graph, nearby && storedGraph);
  return { change, touched, summary: summarize({ scanning, plan, inputs, fresh, retired, outline }) };
}

/** A lineage.yaml's steps depend on the names that were scanned, so it can change while its text does not. */
function declaredInputs(files: readonly { path: string; sha256: string }[], graph: LinkedGraph): AddedInput<null>[] {
  return files.map(({ path, sha256 }) => {
    const steps = path === RUNS_FILE ? graph.runSteps : (graph.manualSteps.get(path) ?? []);
    const stamp = digest([sha256, steps]);
    return { path, kind: "config", sha256, stamp, facts: NO_FACTS, reading: null, steps: steps.map(packStep) };
  });
}
