// The scan as a whole: find files, read what changed, link, store.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { link } from "../link/link.ts";
import { unique } from "../model/collections.ts";
import { digest } from "../model/digest.ts";
import { InputError } from "../model/errors.ts";
import { NO_FACTS } from "../model/input.ts";
import { type PathOptions, targetPattern } from "../sources/files/settings.ts";
import { findProject, fromRoot, type Project, type ProjectOptions } from "../sources/project.ts";
import { findDialect } from "../sql/dialects.ts";
import { explained } from "../store/connection.ts";
import { type Change, StoreWriter } from "../store/writer.ts";
import type { Input, Reading } from "./file-reader.ts";
import { withIncludeGaps } from "./includes.ts";
import { covers, loadConfigs, ownersOf, planScan, requirePath } from "./plan.ts";
import { type Progress, refresh } from "./refresh.ts";
import { type ScanSummary, summarize } from "./summary.ts";

export interface ScanOptions extends ProjectOptions, PathOptions {
  /** Files, folders or glob patterns. With none, the paths scanned before; failing those, `paths` or the root. */
  readonly paths?: readonly string[] | undefined;
  readonly onProgress?: Progress | undefined;
}

/** What the store holds when a command starts. */
interface Before {
  readonly root: string;
  readonly scanPaths: ReadonlyMap<string, PathOptions>;
  readonly inputs: ReadonlyMap<string, Input>;
}

/** What a command wants of it. */
interface Request {
  readonly command: "scan" | "forget";
  readonly scanning: readonly string[];
  readonly scanPaths: ReadonlyMap<string, PathOptions>;
}

export async function scan(options: ScanOptions = {}): Promise<ScanSummary> {
  const project = findProject(options);
  for (const pattern of options.targets ?? []) targetPattern(pattern);
  for (const schema of options.schema ?? []) requirePath(resolve(project.cwd, schema), schema);
  return update(project, options.onProgress, async ({ root, scanPaths }) => {
    const stored = (path: string): string => fromRoot(root, resolve(project.cwd, path));
    // A path that was scanned before and is gone now is scanned, so that its files are retired.
    for (const path of options.paths ?? [])
      if (!scanPaths.has(stored(path))) requirePath(resolve(project.cwd, path), path);
    const scanning = options.paths?.length ? options.paths.map(stored) : await defaultPaths(root, scanPaths);
    const given = {
      dialect: options.dialect === undefined ? undefined : findDialect(options.dialect).name,
      schema: options.schema?.map(stored),
      targets: options.targets,
      crossCheck: options.crossCheck,
    };
    const changes = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
    const next = new Map(scanPaths);
    for (const path of scanning) next.set(path, { ...scanPaths.get(path), ...changes });
    return { command: "scan", scanning, scanPaths: next };
  });
}

async function defaultPaths(root: string, scanPaths: Before["scanPaths"]): Promise<string[]> {
  const [config] = await loadConfigs(root, []);
  const configured = config?.paths.map((path) => fromRoot(root, resolve(root, path))) ?? [];
  for (const [at, path] of configured.entries())
    requirePath(resolve(root, path), `${config?.path}:${config?.lineOf("paths", at)}: ${path}`);
  const paths = unique([...scanPaths.keys(), ...configured]);
  return paths.length > 0 ? paths : ["."];
}

/** Takes a scanned path, or a schema file, out of the current graph. */
export async function forget(paths: readonly string[], options: ProjectOptions = {}): Promise<ScanSummary> {
  const project = findProject(options);
  return update(project, undefined, async ({ root, scanPaths, inputs }) => {
    const forgetting = paths.map((path) => fromRoot(root, resolve(project.cwd, path)));
    const isForgotten = (path: string): boolean => forgetting.some((forgotten) => covers(root, forgotten, path));
    const remaining = [...scanPaths].filter(([path]) => !isForgotten(path));
    const next = new Map(
      remaining.map(([path, own]) => [path, { ...own, schema: own.schema?.filter((schema) => !isForgotten(schema)) }]),
    );
    const given = [...scanPaths].flatMap(([path, own]) => [path, ...(own.schema ?? [])]);
    const around = (path: string): string[] => ownersOf(root, path, next.keys());
    for (const path of forgetting) {
      if (given.some((known) => covers(root, path, known))) continue;
      const [owner] = around(path);
      if (inputs.get(path)?.kind === "schema")
        throw new InputError(`${path} is listed under \`schema\` in lineage.yaml. Take it out there, and scan again.`);
      throw new InputError(
        owner === undefined
          ? `${path} has not been scanned. The scanned paths are: ${[...scanPaths.keys()].join(", ") || "none"}.`
          : `${path} is part of the scanned path ${owner}, and would come back. List it under \`exclude\` in lineage.yaml.`,
      );
    }
    // What a wider path takes in too stays, under that path's options.
    return { command: "forget", scanning: unique(forgetting.flatMap(around)), scanPaths: next };
  });
}

async function update(
  project: Project,
  onProgress: Progress | undefined,
  ask: (before: Before) => Promise<Request>,
): Promise<ScanSummary> {
  let store: StoreWriter | undefined;
  try {
    // A new store is made only once there is something to put in it.
    store = existsSync(project.db) ? new StoreWriter(project.db) : undefined;
    const latest = store?.latest();
    const root = latest && existsSync(latest.root) ? latest.root : project.root;
    const before: Before = {
      root,
      scanPaths: store?.scanPaths<PathOptions>() ?? new Map(),
      inputs: store?.inputs<Reading>() ?? new Map(),
    };
    const request = await ask(before);
    const { change, summary, stamps } = await prepare(before, request, onProgress);
    if (!store) {
      store = new StoreWriter(project.db);
      if (store.latest())
        throw new InputError(`${project.db} was written by another scan while this one ran. Scan again.`);
    }
    const samePaths = digest([...before.scanPaths].sort()) === digest([...request.scanPaths].sort());
    const unchanged = latest && samePaths && change.added.length + change.retired.length === 0;
    const snapshot = unchanged ? latest.snapshot : store.write(change);
    for (const [path, stamp] of stamps) store.restamp(path, stamp);
    store.commit();
    return { ...summary, snapshot, changed: !unchanged, db: project.db };
  } catch (error) {
    throw explained(error, project.db);
  } finally {
    store?.close();
  }
}

interface Prepared {
  readonly change: Change<Reading | null>;
  readonly summary: Omit<ScanSummary, "snapshot" | "changed" | "db">;
  readonly stamps: ReadonlyMap<string, string>;
}

async function prepare(
  { root, inputs: stored }: Before,
  request: Request,
  onProgress: Progress | undefined,
): Promise<Prepared> {
  const { command, scanning, scanPaths } = request;
  const isUnder = (paths: Iterable<string>, path: string): boolean => ownersOf(root, path, paths).length > 0;
  const all = [...stored.values()];
  const elsewhere = all.filter(({ path }) => !isUnder(scanning, path) && isUnder(scanPaths.keys(), path));
  const plan = await planScan(root, scanning, scanPaths, elsewhere);
  const storedFiles = all.filter(({ kind }) => kind !== "config");
  const { inputs, fresh, stamps } = refresh(root, plan, storedFiles, onProgress);
  const graph = link(withIncludeGaps([...inputs.values()]), plan.configs);

  // A lineage.yaml's steps depend on the names that were scanned, so it can change while its text does not.
  const declared = plan.configs.map(({ path, sha256 }) => {
    const steps = graph.manualSteps.get(path) ?? [];
    return {
      path,
      kind: "config",
      sha256,
      stamp: digest([sha256, steps]),
      facts: NO_FACTS,
      reading: null,
      steps,
    } as const;
  });
  const added = [...fresh.values(), ...declared.filter(({ path, stamp }) => stored.get(path)?.stamp !== stamp)];
  const retired = all.filter(({ path }) => !inputs.has(path) && !graph.manualSteps.has(path));
  const change = { command, root, scanPaths, added, retired: retired.map(({ path }) => path), ...graph };
  return { change, stamps, summary: summarize({ scanning, plan, inputs, fresh, retired, graph }) };
}
