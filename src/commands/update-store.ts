// The frame of every command that changes the graph: one transaction, and one snapshot if anything changed.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Progress } from "../engine/read-queue.ts";
import { planUpdate } from "../engine/update.ts";
import type { Acceptance } from "../link/gaps/accepted-gaps.ts";
import { digest } from "../model/digest.ts";
import type { ImportedLog } from "../model/runs.ts";
import { Bounds, realPathOf } from "../project/bounds.ts";
import { loadConfigs } from "../project/configs.ts";
import { DiskFiles } from "../project/disk-files.ts";
import type { ProjectFiles } from "../project/files.ts";
import { isTracked } from "../project/git.ts";
import { defaultStore, type ProjectLocation } from "../project/location.ts";
import { fromRoot } from "../project/paths.ts";
import { ScannedPaths } from "../project/scanned-paths.ts";
import { ScannedProject } from "../project/scanned-project.ts";
import type { PathOptions } from "../project/settings.ts";
import type { StoredDocument } from "../sources/documents.ts";
import { SOURCES } from "../sources/index.ts";
import type { Imports, Input, Source } from "../sources/source.ts";
import { explained, StoreInUse } from "../store/connection.ts";
import type { HistoryStore } from "../store/history.ts";
import { StoreWriter } from "../store/writer.ts";
import { VERSION } from "../version.ts";
import { type ScanSummary, summarize } from "./summary.ts";

/** Which store to change, and from what. */
export interface StoreTarget extends ProjectLocation {
  /** By default the table of sources. */
  readonly sources?: readonly Source[] | undefined;
  /** Gives another version of the project's files than the disk's. */
  readonly filesOf?: (disk: ProjectFiles) => ProjectFiles;
  readonly onProgress?: Progress | undefined;
  /** Absolute paths from the command line, which are read wherever they lead. */
  readonly given?: readonly string[];
}

/** What the store holds when a command starts. */
export interface Before {
  readonly root: string;
  readonly files: ProjectFiles;
  readonly scanPaths: ReadonlyMap<string, PathOptions>;
  readonly inputs: ReadonlyMap<string, Input>;
  readonly logs: ReadonlyMap<number, ImportedLog>;
  readonly documents: readonly StoredDocument[];
  /** Makes the store if there is none. */
  openHistory(): HistoryStore;
}

/** What a command wants of the store. What it leaves out stays as it is. */
export interface Request {
  readonly scanning?: readonly string[];
  readonly scanPaths?: ReadonlyMap<string, PathOptions>;
  /** Set where the logs must be replayed. */
  readonly replayUntil?: number | undefined;
  readonly documents?: readonly StoredDocument[];
  readonly changedDocuments?: readonly StoredDocument[];
  /** What is replaced must leave no trace in the store's bytes. */
  readonly erases?: boolean;
  /** Set for `forget`, which fails if a trace has to stay for now. */
  readonly isForgotten?: (path: string) => boolean;
}

export interface Updated {
  readonly summary: ScanSummary;
  /** The files and folders that the sources need, and that are seldom committed. */
  readonly setUp: readonly string[];
  readonly acceptances: readonly Acceptance[];
}

export async function updateStore(
  target: StoreTarget,
  command: "scan" | "forget" | "import",
  ask: (before: Before) => Request | Promise<Request>,
): Promise<Updated> {
  const { db } = target;
  // A new store is made only once there is something to put in it.
  const isNew = !existsSync(db);
  let store: StoreWriter | undefined;
  const open = (): StoreWriter => {
    if (store) return store;
    store = new StoreWriter(db);
    if (isNew && store.latest())
      throw new StoreInUse(`${db} was written by another command while this one ran. Run it again.`);
    return store;
  };
  try {
    const existing = isNew ? undefined : open();
    const latest = existing?.latest();
    const root = latest && existsSync(latest.root) ? latest.root : target.root;
    const { bounds, given } = boundsOf(target, root, existing?.givenPaths() ?? new Map());
    const disk = new DiskFiles(root, bounds);
    const before: Before = {
      root,
      files: target.filesOf?.(disk) ?? disk,
      scanPaths: existing?.scanPaths<PathOptions>() ?? new Map(),
      inputs: existing?.inputs() ?? new Map(),
      logs: existing?.history().imports() ?? new Map(),
      documents: existing?.documents() ?? [],
      openHistory: () => open().history(),
    };
    const request = await ask(before);
    const {
      scanning = [],
      scanPaths = before.scanPaths,
      documents = before.documents,
      replayUntil: until,
      isForgotten,
    } = request;

    const scanned = new ScannedPaths(root, before.files, scanPaths, scanning);
    const knownConfigs = [...before.inputs.values()].filter(({ kind }) => kind === "config").map(({ path }) => path);
    const project = new ScannedProject(scanned, await loadConfigs(scanned, knownConfigs));
    const imports: Imports = {
      logs: [...(store?.history().imports().values() ?? [])],
      documents,
      changedDocuments: request.changedDocuments ?? [],
      replay: until === undefined ? undefined : { until, executions: () => open().history().executions(until) },
    };
    const update = await planUpdate(target.sources ?? SOURCES, project, imports, before.inputs, target.onProgress);

    const hasSamePaths = digest([...before.scanPaths].sort()) === digest([...scanPaths].sort());
    const isSame = latest && hasSamePaths && !update.graph && !imports.replay && documents === before.documents;
    const snapshot = isSame ? latest.snapshot : open().write({ command, root, scanPaths, ...update });
    if (documents !== before.documents) open().keepDocuments(documents);
    open().keepGivenPaths([...given].filter(([path]) => !isForgotten?.(path)));
    open().touch(update.touched);
    const summary = { ...summarize(scanning, update, open().reader()), snapshot, changed: !isSame, db };
    open().commit();
    // What an earlier version read may have held secrets that this one drops.
    const isUpgrade = update.fresh.some(({ path }) => (before.inputs.get(path)?.version ?? VERSION) !== VERSION);
    const isErased = (isForgotten || request.erases || isUpgrade) && open().erase();
    if (isForgotten && !isErased)
      throw new StoreInUse(
        `It is out of the graph, but another program is reading ${db}. Its bytes go when that program closes the store.`,
      );
    return {
      summary,
      setUp: [...update.plan.sources.values()].flatMap(({ setUp = [] }) => setUp),
      acceptances: project.configs.flatMap(({ accept }) => accept),
    };
  } catch (error) {
    if (isNew) store?.discardIfEmpty();
    throw explained(error, db);
  } finally {
    store?.close();
  }
}

/** `given` maps each path that the user named outside the bounds to where it led then. Both are from the root. */
function boundsOf(
  { db, root: ownRoot, given: named = [] }: StoreTarget,
  root: string,
  remembered: ReadonlyMap<string, string>,
): { bounds: Bounds; given: ReadonlyMap<string, string> } {
  // A store that came with the repository speaks for whoever committed it, and not for the user.
  const top = db === defaultStore(ownRoot) ? ownRoot : root;
  const given = new Map(remembered.size > 0 && isTracked(db) ? [] : remembered);
  const usual = new Bounds(top);
  for (const path of named) if (!usual.holds(path)) given.set(fromRoot(root, path), fromRoot(root, realPathOf(path)));
  const reach = [...given.values()].map((path) => resolve(root, path));
  return { bounds: new Bounds(top, reach), given };
}
