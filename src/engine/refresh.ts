// Brings the inputs up to date: reads those that changed, then those whose view of the others has changed.

import { isDeepStrictEqual } from "node:util";
import { Scopes } from "../link/names/scopes.ts";
import { writtenKey } from "../model/bound-keys.ts";
import { append, compareText, getOrAdd, groupBy } from "../model/collections.ts";
import { digest } from "../model/digest.ts";
import { lastPart } from "../model/names.ts";
import { groupedSourcesFirst } from "../model/topological-order.ts";
import type { Input } from "../sources/source.ts";
import { packStep } from "../store/edge-rows.ts";
import type { FreshInput } from "../store/inputs.ts";
import { VERSION } from "../version.ts";
import { InputCatalog } from "./catalog.ts";
import { withOtherTables } from "./other-tables.ts";
import type { Plan, SourcedInput } from "./plan.ts";
import { type Progress, ReadQueue } from "./read-queue.ts";

/** How often an input may be read again, for each question that it asks. Only inputs that never agree come near it. */
const READS_PER_LOOKUP = 4;

export interface Refreshed {
  readonly inputs: ReadonlyMap<string, Input>;
  readonly fresh: ReadonlyMap<string, FreshInput>;
  /** Inputs that are the same, with a new stamp or new runs. */
  readonly touched: readonly Input[];
}

/** `stored` are the inputs as the last command left them. */
export function refresh(plan: Plan, stored: Iterable<Input>, onProgress?: Progress): Refreshed {
  const refresher = new Refresher(plan, stored);
  refresher.readChanged(onProgress);
  refresher.settle();
  const { inputs, fresh, touched } = refresher;
  return { inputs, fresh, touched: touched.filter(({ path }) => !fresh.has(path)) };
}

class Refresher {
  readonly inputs = new Map<string, Input>();
  readonly fresh = new Map<string, FreshInput>();
  readonly touched: Input[] = [];
  private readonly planned: Plan["inputs"];
  /** The last parts of the names that an input has brought, taken away or defined anew. */
  private readonly disturbed = new Set<string>();
  private readonly queue = new ReadQueue();
  private readonly rereads = new Map<string, number>();
  private catalog: InputCatalog;
  /** True once an input has stopped naming a table, whose name the catalog then still has. */
  private hasLeftovers = false;
  private hasLostInputs = false;
  /** True once the order of scripts may have changed, and with it what any of them sees of a table. */
  private isReordered = false;

  constructor(plan: Plan, stored: Iterable<Input>) {
    this.planned = plan.inputs;
    for (const input of stored) {
      const { source, kind } = this.planned.get(input.path) ?? {};
      if (source === input.source && kind === input.kind) this.inputs.set(input.path, input);
      else {
        this.disturb(input);
        this.hasLostInputs = true;
        this.isReordered = true;
      }
    }
    this.catalog = new InputCatalog(this.inputs.values(), this.scopes(), (key) => this.queue.hurry(key));
  }

  readChanged(onProgress: Progress | undefined): void {
    const changed = [...this.planned.values()].filter((planned) => !this.isCurrent(planned));
    for (const planned of changed.sort((a, b) => Number(b.readFirst ?? false) - Number(a.readFirst ?? false)))
      this.queue.add(
        { run: () => this.keep(this.read(planned)), review: () => this.rebind(planned) },
        planned.defines?.(),
      );
    this.queue.runAll(onProgress);
  }

  /** Reads again, in dependency order, each input that the catalog would now answer differently. */
  settle(): void {
    const solved = new Set<string>();
    for (let changed = this.hasLostInputs || this.isReordered || this.disturbed.size + this.fresh.size > 0; changed; ) {
      if (this.hasLeftovers) this.catalog = new InputCatalog(this.inputs.values(), this.scopes());
      else this.catalog.scopes = this.scopes();
      this.hasLeftovers = false;
      if (this.isReordered) this.disturbOrdered();
      const suspects = [...this.inputs.values()].filter((input) => this.isDisturbed(input));
      // With all that they depend on, which takes in any circle that they are part of.
      const dependencies = new Map(suspects.map(({ path }): [string, string[]] => [path, []]));
      for (const [path, needed] of dependencies) {
        append(needed, this.catalog.dependencies(this.inputs.get(path) as Input));
        for (const other of needed) getOrAdd(dependencies, other, () => []);
      }
      changed = false;
      for (const paths of groupedSourcesFirst(dependencies)) {
        const group = paths.sort(compareText).map((path) => this.inputs.get(path) as Input);
        const isCircle = paths.some((path) => dependencies.get(path)?.includes(paths[0] as string));
        const needsSolving = isCircle && !solved.has(paths.join()) && group.some((input) => this.isDisturbed(input));
        if (!needsSolving && !group.some((input) => this.isBehind(input))) continue;
        solved.add(paths.join());
        const again = isCircle ? this.solveCircle(group) : group.flatMap((input) => this.readAgain(input) ?? []);
        for (const input of again) changed = this.keepIfDifferent(input) || changed;
      }
    }
    for (const input of this.fresh.values())
      if (this.rereads.has(input.path) && this.catalog.isStale(input)) this.keep(withUnsettledGap(input));
  }

  private rebind(planned: SourcedInput): void {
    const input = this.inputs.get(planned.path);
    if (input && this.catalog.isRebound(input)) this.keep(this.read(planned));
  }

  private scopes(): Scopes {
    const declared = [...this.planned.values()].flatMap(({ declares }) => declares ?? []);
    return new Scopes(this.inputs.values(), declared);
  }

  /** Also notes a new stamp or new runs of an input that is otherwise the same. */
  private isCurrent(planned: SourcedInput): boolean {
    const old = this.inputs.get(planned.path);
    if (old?.version !== VERSION) return false;
    if (planned.held) return true;
    const { stamp = old.stamp, runs } = planned;
    const hasSameStamp = planned.stamp !== undefined && planned.stamp === old.stamp;
    if (!hasSameStamp && planned.fingerprint() !== old.fingerprint) return false;
    const hasNewRuns = runs !== old.runs && digest(runs) !== digest(old.runs);
    if (stamp === old.stamp && !hasNewRuns) return true;
    const updated = { ...old, stamp, runs: hasNewRuns ? runs : old.runs };
    this.inputs.set(old.path, updated);
    this.touched.push(updated);
    if (hasNewRuns) this.catalog.set(updated);
    // The time of a logged query decides which ALTERs it saw, and that of a CREATE which definition stands.
    this.isReordered ||= hasNewRuns;
    if (hasNewRuns && old.facts.events.length > 0) this.disturb(old);
    return true;
  }

  /** Inputs in a circle could keep a deleted column alive between them, so they start again from knowing nothing. */
  private solveCircle(circle: readonly Input[]): FreshInput[] {
    for (const input of circle) this.catalog.withdraw(input);
    const read = new Map<string, FreshInput>();
    for (let behind = circle; behind.length > 0; behind = [...read.values()].filter((input) => this.isBehind(input))) {
      for (const input of behind) {
        const again = this.readAgain(input);
        if (again) read.set(input.path, again);
        this.catalog.set(again ?? input);
      }
    }
    return [...read.values()];
  }

  private isBehind(input: Input): boolean {
    const most = READS_PER_LOOKUP * (1 + Object.keys(input.lookups).length);
    return (this.rereads.get(input.path) ?? 0) < most && this.catalog.isStale(input);
  }

  private readAgain({ path }: Input): FreshInput | undefined {
    this.rereads.set(path, (this.rereads.get(path) ?? 0) + 1);
    return this.read(this.planned.get(path) as SourcedInput);
  }

  private read(planned: SourcedInput): FreshInput | undefined {
    const { path, kind, source, stamp, runs } = planned;
    const catalog = this.catalog.recording(path);
    const written = planned.read(catalog);
    if (!written) return undefined;
    const reading = withOtherTables(written, catalog, catalog.binding);
    // Packed at once, so that the edges of a large scan do not pile up as objects.
    const steps = reading.steps.map(packStep);
    const basis = { version: VERSION, stamp, fingerprint: planned.fingerprint(), lookups: catalog.lookups };
    return { ...reading, ...basis, path, kind, source, runs, steps };
  }

  private keepIfDifferent(input: FreshInput): boolean {
    const basis = ({ fingerprint, lookups }: Input): unknown => [fingerprint, lookups];
    const differs = !isDeepStrictEqual(basis(input), basis(this.inputs.get(input.path) as Input));
    if (differs) this.keep(input);
    return differs;
  }

  private keep(input: FreshInput | undefined): void {
    if (!input) return;
    const old = this.inputs.get(input.path);
    const hasSameNames = old !== undefined && namesIn(old) === namesIn(input);
    this.hasLeftovers ||= old !== undefined && !hasSameNames;
    // A new script may be what a runner's include means.
    this.isReordered ||= !old || orderIn(old) !== orderIn(input);
    for (const version of old ? [old, input] : [input]) this.disturb(version, hasSameNames);
    this.inputs.set(input.path, input);
    this.fresh.set(input.path, input);
    // Later reads then mostly bind their names rightly the first time.
    if (!old) this.catalog.scopes.add(input);
    this.catalog.set(input);
  }

  private disturb({ facts, routines = [] }: Input, onlyDefinitions = false): void {
    const named = onlyDefinitions ? [] : facts.datasets;
    for (const { key } of [...named, ...(facts.resources ?? []), ...routines.map(({ name }) => name)])
      this.disturbed.add(lastPart(writtenKey(key)));
    for (const { dataset } of facts.events) this.disturbed.add(lastPart(writtenKey(dataset)));
  }

  /** Order shows only in a table that is altered, or that several scripts create. */
  private disturbOrdered(): void {
    this.isReordered = false;
    const events = [...this.inputs.values()].flatMap(({ facts }) => facts.events);
    for (const [word, own] of groupBy(events, ({ dataset }) => lastPart(writtenKey(dataset))))
      if (own.length > 1 || own[0]?.kind !== "create") this.disturbed.add(word);
  }

  private isDisturbed(input: Input): boolean {
    return this.fresh.has(input.path) || this.catalog.asksAbout(input, this.disturbed) || this.catalog.isRebound(input);
  }
}

function namesIn({ facts: { datasets, apart, resources } }: Input): string {
  return JSON.stringify([datasets.map(({ key }) => key), apart, resources]);
}

function orderIn({ facts: { includes, order } }: Input): string {
  return JSON.stringify([includes, order]);
}

function withUnsettledGap(input: FreshInput): FreshInput {
  const gap = {
    kind: "unfollowed",
    cause: { type: "unsettled" },
    message: "This file and others define each other's tables or routines, and their columns never settle",
    fix: "List the columns in place of a star in one of them, or give the tables' columns with --schema.",
    touches: input.facts.datasets.map(({ key }) => ({ dataset: key })),
  } as const;
  return { ...input, facts: { ...input.facts, gaps: [...input.facts.gaps, gap] } };
}
