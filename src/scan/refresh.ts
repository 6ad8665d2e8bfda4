// Brings the inputs up to date: reads the files that changed, then those whose view of the others has changed.

import { isDeepStrictEqual } from "node:util";
import { append, compareText, getOrAdd, groupBy } from "../model/collections.ts";
import { digest } from "../model/digest.ts";
import { lastPart } from "../model/names.ts";
import type { Part } from "../sources/documents.ts";
import type { LoggedJob } from "../sources/history/job.ts";
import { findDialect } from "../sql/dialects.ts";
import { type DialectScores, dialectOfFile, likeliestDialect, scoreDialects } from "../sql/infer-dialect.ts";
import { ScanCatalog } from "./catalog.ts";
import type { DbtScan } from "./dbt-reader.ts";
import { dependencyGroups, inBuildOrder } from "./dependency-order.ts";
import { type FreshInput, fingerprintOf, type Input, type PackedInput, packed, readInput } from "./file-reader.ts";
import { jobFingerprint, readJob } from "./job-reader.ts";
import { type Loaded, loadFile, stampOf } from "./load-file.ts";
import { isManifestPart, partFingerprint, readPart } from "./part-reader.ts";
import type { Plan, PlannedFile } from "./plan.ts";
import { ReadAhead, type Task } from "./read-ahead.ts";
import { likelyDefined, ReadQueue } from "./read-queue.ts";

/** A bound for files that define each other's tables and never agree. Others settle in two or three. */
const MAX_ROUNDS = 8;

export type Progress = (done: number, total: number) => void;

export interface Refreshed {
  readonly inputs: ReadonlyMap<string, Input>;
  readonly fresh: ReadonlyMap<string, PackedInput>;
  /** Inputs that are the same, with a new stamp or new runs. */
  readonly touched: readonly Input[];
}

/**
 * `stored` are the inputs as the last command left them. Files that the plan has no place for are left out.
 * `jobs` are given where the logs have been replayed, and then replace the stored ones.
 */
export function refresh(
  root: string,
  plan: Plan,
  stored: readonly Input[],
  jobs: readonly LoggedJob[] | undefined,
  onProgress?: Progress,
): Refreshed {
  const ids = new Set(jobs?.map(({ id }) => id));
  const refresher = new Refresher(root, plan, stored, ({ path }) => !jobs || ids.has(path));
  refresher.readParts();
  refresher.readChanged(onProgress);
  refresher.readJobs(jobs ?? []);
  refresher.settle();
  const { inputs, fresh, touched } = refresher;
  return { inputs, fresh, touched: touched.filter(({ path }) => !fresh.has(path)) };
}

class Refresher {
  readonly inputs = new Map<string, Input>();
  readonly fresh = new Map<string, PackedInput>();
  readonly touched: Input[] = [];
  private readonly root: string;
  private readonly plan: Plan;
  private readonly files: ReadonlyMap<string, PlannedFile>;
  private readonly parts: ReadonlyMap<string, Part>;
  private readonly texts = new Map<string, Loaded>();
  /** The last parts of the names that an input has brought, taken away or defined anew. */
  private readonly disturbed = new Set<string>();
  private readonly queue = new ReadQueue();
  private catalog: ScanCatalog;
  /** An input that used to name a table no longer does, and the catalog still has that name. */
  private hasLeftovers = false;

  constructor(root: string, plan: Plan, stored: readonly Input[], keepsJob: (input: Input) => boolean) {
    this.root = root;
    this.plan = plan;
    this.files = new Map([...plan.elsewhere, ...plan.files]);
    this.parts = new Map(plan.parts.map((part) => [part.path, part]));
    for (const input of stored) {
      const { kind, path } = input;
      if (kind === "log" ? keepsJob(input) : (kind === "imported" ? this.parts : this.files).has(path))
        this.inputs.set(path, input);
      else this.disturb(input);
    }
    this.catalog = new ScanCatalog(this.inputs.values(), (key) => this.queue.hurry(key));
  }

  readParts(): void {
    const changed = this.plan.parts.filter(
      (part) => this.inputs.get(part.path)?.reading.fingerprint !== partFingerprint(part),
    );
    for (const part of inBuildOrder(changed, (part) => (isManifestPart(part) ? part.dbt.nodes : [])))
      this.put(readPart(part, this.catalog));
  }

  readChanged(onProgress: Progress | undefined): void {
    const plain = [...this.files.values()].filter(
      ({ path, dbt }) => !dbt && (this.plan.files.has(path) || !this.inputs.get(path)?.reading.dbt),
    );
    const checked = plain.map((file) => {
      const old = this.unchanged(file);
      return { file, old, scores: this.scoresOf(file, old) };
    });
    const common = new Map(
      [...groupBy(checked, ({ file }) => file.group)].map(([group, files]) => [
        group,
        likeliestDialect(files.map(({ scores }) => scores ?? {})),
      ]),
    );
    const changed = checked
      .filter(({ file }) => this.plan.files.has(file.path))
      .map(({ file, old, scores }) => {
        const name = scores ? dialectOfFile(scores, common.get(file.group) as string) : file.settings.dialect;
        return { file, old, scores, dialect: findDialect(name).name };
      })
      .filter(({ file, old, dialect }) => old?.reading.fingerprint !== fingerprintOf(file.settings, dialect))
      .sort((a, b) => Number(b.file.kind === "schema") - Number(a.file.kind === "schema"));
    const tasks = changed.map(({ file, dialect, scores }): Task => {
      const [loaded, { target }] = [this.load(file), file.settings];
      return {
        file,
        loaded,
        choice: { dialect, scores },
        names: [...likelyDefined(loaded.text), ...(target ? [target] : [])],
      };
    });
    const ahead = new ReadAhead(tasks, this.inputs);
    for (const { file, loaded, choice, names } of tasks)
      this.queue.add(
        () => this.keep(ahead.take(file.path) ?? packed(readInput(file, loaded, choice, this.catalog))),
        names,
      );
    for (const { path, dbt } of this.changedInDbt()) this.queue.add(() => this.put(dbt.read(path, this.catalog)));
    try {
      this.queue.runAll(onProgress);
    } finally {
      ahead.stop();
    }
  }

  private changedInDbt(): { path: string; dbt: DbtScan }[] {
    const changed = [...this.plan.files.values()].flatMap(({ path, dbt }) => {
      const old = this.inputs.get(path);
      if (!dbt) return [];
      if (!old || !dbt.isCurrent(old)) return [{ path, dbt }];
      if (old.stamp !== dbt.stamp) this.touched.push({ ...old, stamp: dbt.stamp });
      return [];
    });
    return inBuildOrder(changed, ({ path, dbt }) => dbt.nodesIn(path));
  }

  readJobs(jobs: readonly LoggedJob[]): void {
    // In the order that they first ran, most find the tables that they read already defined.
    for (const job of jobs.toSorted((a, b) => compareText(a.runs.first ?? "", b.runs.first ?? ""))) {
      const old = this.inputs.get(job.id);
      if (old?.reading.fingerprint !== jobFingerprint(job)) this.put(readJob(job, this.catalog));
      else if (digest(old.runs) !== digest(job.runs)) {
        const updated = { ...old, runs: job.runs };
        this.inputs.set(job.id, updated);
        this.touched.push(updated);
        if (old.facts.events.length > 0) this.disturb(old);
        this.catalog.set(updated);
      }
    }
  }

  settle(): void {
    const solved = new Set<string>();
    for (let round = 0, changed = this.disturbed.size + this.fresh.size > 0; changed && round < MAX_ROUNDS; round++) {
      if (this.hasLeftovers) this.catalog = new ScanCatalog(this.inputs.values());
      this.hasLeftovers = false;
      const suspects = [...this.inputs.values()].filter((input) => this.isDisturbed(input));
      // With all that they depend on, which takes in any circle that they are part of.
      const dependencies = new Map(suspects.map(({ path }): [string, string[]] => [path, []]));
      for (const [path, needed] of dependencies) {
        append(needed, this.catalog.dependencies(this.inputs.get(path) as Input));
        for (const other of needed) getOrAdd(dependencies, other, () => []);
      }
      changed = false;
      for (const paths of dependencyGroups(dependencies)) {
        const group = paths.map((path) => this.inputs.get(path) as Input);
        const isCircle = paths.some((path) => dependencies.get(path)?.includes(paths[0] as string));
        const needsSolving = isCircle && !solved.has(paths.join()) && group.some((input) => this.isDisturbed(input));
        if (!needsSolving && !group.some((input) => this.catalog.isStale(input))) continue;
        solved.add(paths.join());
        const present = group.filter((input) => this.isPresent(input));
        const again = isCircle ? this.solveCircle(present) : present.map((input) => this.readAgain(input));
        for (const input of again) changed = this.putIfDifferent(input) || changed;
      }
    }
  }

  /** Files in a circle could keep a deleted column alive between them, so they start again from knowing nothing. */
  private solveCircle(circle: readonly Input[]): FreshInput[] {
    for (const input of circle) this.catalog.withdraw(input);
    const read = new Map<string, FreshInput>();
    const isBehind = ({ path }: Input): boolean => !read.has(path) || this.catalog.isStale(read.get(path) as Input);
    for (let round = 0; round < MAX_ROUNDS && circle.some(isBehind); round++) {
      for (const input of circle) {
        if (!isBehind(input)) continue;
        const again = this.readAgain(input);
        read.set(input.path, again);
        this.catalog.set(again);
      }
    }
    return [...read.values()];
  }

  private readAgain({ path, reading, runs }: Input): FreshInput {
    if (reading.script && runs) return readJob({ id: path, script: reading.script, runs }, this.catalog);
    const part = this.parts.get(path);
    if (part) return readPart(part, this.catalog);
    const file = this.files.get(path) as PlannedFile;
    if (file.dbt) return file.dbt.read(path, this.catalog);
    const dialect = findDialect(file.settings.dialect ?? reading.dialect).name;
    return readInput(file, this.load(file), { dialect, scores: reading.scores }, this.catalog);
  }

  private putIfDifferent(input: FreshInput): boolean {
    const basis = ({ sha256, reading }: Input): unknown => [sha256, reading.fingerprint, reading.lookups];
    const differs = !isDeepStrictEqual(basis(input), basis(this.inputs.get(input.path) as Input));
    if (differs) this.put(input);
    return differs;
  }

  private put(input: FreshInput): void {
    this.keep(packed(input));
  }

  private keep(input: PackedInput): void {
    const old = this.inputs.get(input.path);
    const hasSameNames = old !== undefined && namesIn(old) === namesIn(input);
    this.hasLeftovers ||= old !== undefined && !hasSameNames;
    for (const version of old ? [old, input] : [input]) this.disturb(version, hasSameNames);
    this.inputs.set(input.path, input);
    this.fresh.set(input.path, input);
    this.catalog.set(input);
  }

  private disturb({ facts, reading }: Input, onlyDefinitions = false): void {
    const named = onlyDefinitions ? [] : facts.datasets;
    for (const { key } of [...named, ...(facts.resources ?? []), ...reading.routines.map(({ name }) => name)])
      this.disturbed.add(lastPart(key));
    for (const { dataset } of facts.events) this.disturbed.add(lastPart(dataset));
  }

  private isDisturbed(input: Input): boolean {
    return this.fresh.has(input.path) || this.catalog.asksAbout(input, this.disturbed);
  }

  /** A file outside the scanned paths that has been deleted keeps its edges until its own path is scanned. */
  private isPresent({ path, kind, reading }: Input): boolean {
    if (reading.dbt) return this.files.get(path)?.dbt?.inputs.has(path) ?? false;
    return kind === "log" || kind === "imported" || stampOf(this.root, path) !== "";
  }

  /** The stored input, where the file is the same or is not being scanned. */
  private unchanged(file: PlannedFile): Input | undefined {
    const old = this.inputs.get(file.path);
    if (!this.plan.files.has(file.path)) return old;
    if (old?.kind !== file.kind || old.reading.dbt) return undefined;
    if (old.stamp === stampOf(this.root, file.path)) return old;
    const { sha256, stamp } = this.load(file);
    if (sha256 !== old.sha256) return undefined;
    if (stamp !== old.stamp) this.touched.push({ ...old, stamp });
    return old;
  }

  private scoresOf(file: PlannedFile, old: Input | undefined): DialectScores | undefined {
    return file.settings.dialect ? undefined : (old?.reading.scores ?? scoreDialects(this.load(file).text));
  }

  private load(file: PlannedFile): Loaded {
    return getOrAdd(this.texts, file.path, () => loadFile(this.root, file));
  }
}

function namesIn({ facts: { datasets, apart, resources } }: Input): string {
  return JSON.stringify([datasets.map(({ key }) => key), apart, resources]);
}
