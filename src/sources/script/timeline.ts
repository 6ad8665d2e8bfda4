// The order inside one script: when each statement reads, writes and resets its tables.

import { writtenKey } from "../../model/bound-keys.ts";
import { getOrAdd } from "../../model/collections.ts";
import { MAIN, type Moment, type Reset, TICK, type TimedStep, type Timeline } from "../../model/timeline.ts";
import type { ResolvedStatement } from "../../resolve/resolved.ts";

/** When each table was read. Null is at a time that is not known. */
type ReadTimes = Map<string, Moment | null>;

/** The first and last tick of each statement. Those of one loop share theirs, since each may follow any other. */
function momentsOf(statements: readonly ResolvedStatement[]): (Moment | undefined)[] {
  const jumping = new Set(statements.flatMap(({ timing }) => (timing?.jumps ? timing.body : [])));
  const loops = new Map<string, [string, number, number]>();
  return statements.map(({ timing, inLoop }, index): Moment | undefined => {
    if (!timing) return undefined;
    const [first, last] = [index * TICK.count, index * TICK.count + TICK.write];
    if (!inLoop && !jumping.has(timing.body)) {
      loops.delete(timing.body);
      return [timing.body, first, last];
    }
    const loop = getOrAdd(loops, timing.body, (): [string, number, number] => [timing.body, first, last]);
    loop[2] = last;
    return loop;
  });
}

/** True for a statement that runs exactly once whenever its script or routine does. */
function alwaysRuns({ optional }: ResolvedStatement, moment: Moment | undefined): moment is Moment {
  return moment !== undefined && !optional && moment[2] - moment[1] < TICK.count;
}

/** For each of a script's includes, its time, if it runs exactly once. */
export function includeTimes(statements: readonly ResolvedStatement[]): (number | undefined)[] {
  const moments = momentsOf(statements);
  return statements.flatMap((statement, index) => {
    const moment = moments[index];
    if (!statement.timing?.includes) return [];
    return [alwaysRuns(statement, moment) && moment[0] === MAIN ? moment[1] : undefined];
  });
}

/** Takes a script's statements in order, each as it was written and with its scratch tables collapsed. */
export class TimelineBuilder {
  private readonly steps: TimedStep[] = [];
  private readonly resets: Reset[] = [];
  private readonly originals: readonly ResolvedStatement[];
  private readonly moments: readonly (Moment | undefined)[];
  /** For each scratch table, when what it holds was read. */
  private readonly carried = new Map<string, ReadTimes>();
  private readonly hasIncludes: boolean;
  private readonly dropped = new Set<string>();

  constructor(originals: readonly ResolvedStatement[]) {
    this.originals = originals;
    this.moments = momentsOf(originals);
    this.hasIncludes = originals.some(({ timing }) => timing?.includes);
  }

  /** A statement's time, where it matters to other scripts: in a runner. */
  amongIncludes(index: number): number | undefined {
    return this.hasIncludes ? index * TICK.count : undefined;
  }

  /** `step` is the id of the statement's step, if it made one. */
  add(
    index: number,
    statement: ResolvedStatement,
    step: string | undefined,
    keyOf: (name: string) => string | undefined,
  ): void {
    const [original, moment] = [this.originals[index], this.moments[index]];
    const timing = original?.timing;
    if (!timing || !moment) return;
    const times = this.readTimes(original, moment);
    for (const name of original.writes.filter((written) => !statement.writes.includes(written))) {
      const held = getOrAdd(this.carried, `${moment[0]} ${name}`, () => new Map());
      // A temporary view reads its tables later, when it is read itself.
      for (const [table, at] of times)
        widen(held, table, at && timing.runs === "when read" ? [at[0], at[1], Number.POSITIVE_INFINITY] : at);
    }
    for (const { kind, dataset } of original.events)
      if (kind === "drop") this.carried.delete(`${moment[0]} ${dataset}`);
    if (alwaysRuns(statement, moment)) this.addResets(statement, moment, keyOf);
    const passesOn = statement.edges.some(({ from, to, kind }) => kind !== "reference" || from.dataset !== to.dataset);
    // A table and its parent share their rows from then on.
    const isLasting = timing.runs === "any time" || statement.events.some(({ kind }) => kind === "inherit");
    if (step === undefined || isLasting || !passesOn) return;
    const isOneTurn = moment[2] - moment[1] < TICK.count;
    const creates = statement.events.some(({ kind }) => kind === "create") ? "table" : undefined;
    this.steps.push({
      step,
      at: isOneTurn ? [moment[0], moment[2], moment[2]] : moment,
      writes: statement.writes.flatMap((name) => keyOf(name) ?? []),
      reads: statement.reads.flatMap((name) => {
        const [key, at] = [keyOf(name), times.get(name)];
        return key !== undefined && at ? [[key, at] as const] : [];
      }),
      creates: timing.runs === "when read" ? "view" : creates,
    });
  }

  finish(): Timeline | undefined {
    const { steps, resets } = this;
    return steps.length + resets.length > 0 ? { steps, resets } : undefined;
  }

  private readTimes({ reads, writes, action, timing }: ResolvedStatement, [body, first, last]: Moment): ReadTimes {
    const isLoop = last - first >= TICK.count;
    // A routine that is called may read what it has just written.
    const now: Moment = [body, first, isLoop || action === "call" || writes.length > 1 ? last : first];
    const times: ReadTimes = new Map();
    const carried = reads.flatMap((name) => [...(this.carried.get(`${body} ${name}`) ?? [])]);
    // In a loop, a later statement may put anything in a scratch table.
    const isKnown = timing?.runs !== "any time" && !(isLoop && carried.length > 0);
    for (const name of reads) times.set(name, isKnown && !timing?.readEarlier.includes(name) ? now : null);
    for (const [name, at] of carried) widen(times, name, isKnown && at ? [body, at[1], Math.min(at[2], now[2])] : null);
    return times;
  }

  private addResets(
    { timing, events, writes }: ResolvedStatement,
    [body, first]: Moment,
    keyOf: (name: string) => string | undefined,
  ): void {
    const add = (name: string, keepsColumns?: true): void => {
      const dataset = keyOf(name);
      // `events_*` stands for one table for each day.
      if (dataset !== undefined && !writtenKey(dataset).endsWith("*"))
        this.resets.push({ dataset, at: [body, first + TICK.reset, first + TICK.reset], keepsColumns });
    };
    for (const name of timing?.resets === "rows" ? writes : []) add(name, true);
    for (const event of events) {
      const place = `${body} ${event.dataset}`;
      if (event.kind === "drop") this.dropped.add(place);
      else if (event.kind === "create" && (this.dropped.delete(place) || !event.ifAbsent) && timing?.resets === "table")
        add(event.dataset);
    }
  }
}

function widen(times: ReadTimes, name: string, at: Moment | null): void {
  const old = times.has(name) ? times.get(name) : at;
  times.set(name, old && at ? [at[0], Math.min(old[1], at[1]), Math.max(old[2], at[2])] : null);
}
