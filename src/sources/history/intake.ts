// Takes a log's entries, strips them of their values, and hands them to the store.

import { getOrAdd } from "../../model/collections.ts";
import { digest, fnv1a } from "../../model/digest.ts";
import { InputError } from "../../model/errors.ts";
import { type ImportedLog, isoTime, type LogLines } from "../../model/runs.ts";
import { type Dialect, findDialect } from "../../sql/dialects.ts";
import { CoveredDays } from "./covered-days.ts";
import type { LogConsumer, LogEntry, LogFormat, PassedOver } from "./entry.ts";
import { unescapeLines } from "./formats/records.ts";
import type { LogTimes } from "./log-times.ts";
import type { Actor, Shape } from "./replay/execution.ts";
import { WITHHELD_TEXT } from "./reports/report.ts";
import { withoutQuotedValues } from "./shapes/quoted-values.ts";
import { shapeOf, withSteadyNames } from "./shapes/shape.ts";
import { cutShort, holdsCommit, reportedStatements, statementsOf } from "./shapes/statements.ts";
import { type ShapeSummary, summaryOf } from "./shapes/summary.ts";
import { sinkOf } from "./tool-marks.ts";

export interface StagedExecution {
  readonly session: number;
  readonly time: number;
  readonly lastTime: number;
  readonly line: number;
  readonly id: string | null;
  readonly shape: number;
  readonly actor: number;
  readonly outcome: LogEntry["outcome"];
  readonly count: number;
}

/** What an intake needs of the store. */
export interface ExecutionWriter {
  /** Null for a shape that `describe` finds nothing in. */
  shapeId(key: string, describe: () => Shape | null): number | null;
  shape(id: number): Shape;
  actorId(actor: Actor): number;
  stage(execution: StagedExecution): void;
  /** Pieces of text wait outside the store, since they still hold values. */
  holdChunk(group: string, sequence: number, text: string, entry: string): void;
  heldChunks(): Iterable<{ readonly entry: string; readonly pieces: readonly (readonly [number, string])[] }>;
}

export interface LogReport extends Omit<ImportedLog, "name" | "sha256" | "schema" | "settings"> {
  readonly failed: number;
  readonly lines: LogLines;
  /** What the format cannot tell, or that the log holds no statements. */
  readonly caveat: string | undefined;
  /** The first few broken rows. */
  readonly problems: readonly { readonly line: number; readonly reason: string }[];
}

const MAX_PROBLEMS_SHOWN = 20;
/** The caches are emptied at this size, so that memory stays flat however varied the log is. */
const MAX_CACHED_CHARACTERS = 16_000_000;
const MAX_CACHED_ACTORS = 50_000;
const MAX_HELD = 1000;
/** What someone writes after LIMIT or TOP. */
const ROW_LIMIT = /^(?:[125]0{2,}|250{2,})$/;

export class Intake implements LogConsumer {
  readonly times: LogTimes;
  private readonly sink: ExecutionWriter;
  private readonly chosen: Dialect | undefined;
  private readonly fallback: Dialect;
  private format: LogFormat | undefined;
  private dialect: Dialect;
  private readonly shapes = new Map<string, number | null>();
  private cachedCharacters = 0;
  private readonly actors = new Map<string, number>();
  /** The last statement of each connection, where the next entry may be its error. */
  private readonly started = new Map<string | undefined, LogEntry>();
  private chunkWidth = 0;
  private readonly problems: LogReport["problems"][number][] = [];
  private readonly counts = { entries: 0, failed: 0, broken: 0 };
  private first = Number.POSITIVE_INFINITY;
  private last = 0;
  private previousTime = 0;
  /** How many more times went up than down. */
  private trend = 0;
  /** How many times they went up or down. */
  private moves = 0;
  private readonly lines = { used: 0, passedOver: {} as Record<string, number>, gaps: 0 };
  private readonly summaries = new Map<number, ShapeSummary>();
  private readonly days = new CoveredDays();
  private readonly databases = new Set<string>();
  private isSample = false;

  /** `chosen` overrules the format's dialect. `fallback` is for a format that has none. */
  constructor(sink: ExecutionWriter, chosen: Dialect | undefined, fallback: Dialect, times: LogTimes) {
    this.times = times;
    this.sink = sink;
    this.chosen = chosen;
    this.fallback = fallback;
    this.dialect = fallback;
  }

  recognised(format: LogFormat): void {
    this.format ??= format;
    this.dialect = this.chosen ?? (format.dialect ? findDialect(format.dialect) : this.fallback);
  }

  passOver(reason: PassedOver): void {
    this.lines.passedOver[reason] = (this.lines.passedOver[reason] ?? 0) + 1;
  }

  sampled(): void {
    this.isSample = true;
  }

  broken(line: number, reason: string): void {
    this.lines.gaps++;
    if (this.counts.broken++ < MAX_PROBLEMS_SHOWN) this.problems.push({ line, reason });
  }

  chunk(entry: LogEntry, group: string, sequence: number, width: number): void {
    this.chunkWidth = width;
    this.sink.holdChunk(group, sequence, entry.sql, JSON.stringify({ ...entry, sql: "" }));
  }

  entry(entry: LogEntry): void {
    const { outcome, time = 0, lastTime = time, count = 1 } = entry;
    if (entry.dialect !== undefined && !this.chosen && entry.dialect !== this.dialect.name) {
      this.dialect = findDialect(entry.dialect);
      this.shapes.clear();
      this.actors.clear();
    }
    if (outcome !== "error") this.counts.entries += count;
    if (outcome === "error" || outcome === "failed") this.counts.failed += count;
    if (time > 0) this.noteTime(time, lastTime);
    // The text of a statement that failed is not kept: a value in the wrong quotes would pass for a name.
    const before = this.started.size > 0 ? this.started.get(entry.session) : undefined;
    if (before) {
      this.started.delete(entry.session);
      const failed = outcome === "error" && entry.sql === before.sql && !holdsCommit(before.sql, this.dialect);
      this.stage(failed ? { ...before, outcome: "failed" } : before);
    }
    if (outcome === "started") this.hold(entry);
    else if (outcome !== "error") this.stage(entry);
    // An error at the start of a file may belong to the last statement of another.
    else this.stage(this.counts.entries === 0 || holdsCommit(entry.sql, this.dialect) ? entry : { ...entry, sql: "" });
  }

  private hold(entry: LogEntry): void {
    if (this.started.size >= MAX_HELD) this.stageHeld();
    this.started.set(entry.session, entry);
  }

  private stageHeld(): void {
    for (const entry of this.started.values()) this.stage(entry);
    this.started.clear();
  }

  private stage(entry: LogEntry): void {
    const { outcome, time = 0, lastTime = time, count = 1 } = entry;
    // A failure matters only to its transaction, to the statement before it, and to an export that saw it running.
    const shape = outcome === "failed" ? 0 : (this.shapeId(entry) ?? (outcome === "error" ? 0 : null));
    this.account(entry, shape);
    if (shape === null || (outcome === "failed" && entry.session === undefined && entry.id === undefined)) return;
    const session = hash53(`${this.dialect.name} ${connectionOf(entry)}`);
    this.sink.stage({
      session,
      time,
      lastTime,
      line: entry.line,
      id: entry.id ?? null,
      shape,
      actor: this.actorId(entry),
      outcome,
      count,
    });
  }

  private account({ outcome, time = 0, lastTime = time, duration, implied }: LogEntry, shape: number | null): void {
    const isFailure = outcome === "failed" || outcome === "error";
    if (isFailure) this.passOver("failed");
    if (isFailure || implied) return;
    const summary = shape === null ? null : getOrAdd(this.summaries, shape, () => summaryOf(this.sink.shape(shape)));
    if (summary) this.lines[summary.isGap ? "gaps" : "used"]++;
    else this.passOver("moving no data");
    if (outcome !== "defined" && !summary?.isIdle)
      this.days.add({ time, lastTime, duration, selects: summary?.selects ?? false });
  }

  /** An export that a row limit cut has whole days only if it is in the order of time. */
  private seemsSampled(): boolean {
    const isShuffled = Math.abs(this.trend) < this.moves / 2;
    return this.isSample || (isShuffled && ROW_LIMIT.test(String(this.counts.entries + this.counts.broken)));
  }

  /** `newestFirst` says which way to read entries that have the same time. */
  finish(): LogReport & { readonly newestFirst: boolean } {
    if (this.chunkWidth > 0)
      for (const { entry, pieces } of this.sink.heldChunks())
        this.entry({ ...JSON.parse(entry), ...this.joined(pieces) });
    this.stageHeld();
    const { format, problems, counts } = this;
    const [problem] = problems;
    if (problem && counts.entries === 0)
      throw new InputError(`no row could be read. In line ${problem.line}, ${problem.reason}.`);
    if (!format) throw new InputError("it holds no queries.");
    const period = { first: isoTime(this.first), last: isoTime(this.last) };
    return {
      format: format.name,
      dialect: this.dialect.name,
      caveat: counts.entries === 0 ? emptyNote(format) : format.caveat,
      ...period,
      ...counts,
      lines: this.lines,
      stretches: this.days.stretches(format.isSample || this.seemsSampled()),
      databases: [...this.databases].sort(),
      problems,
      newestFirst: this.trend < 0,
    };
  }

  /** An export may have trimmed the blank at a piece's end, and two words would fuse. */
  private joined(pieces: readonly (readonly [number, string])[]): Pick<LogEntry, "sql" | "reports" | "cut"> {
    const distinct = [...new Map(pieces)];
    const missingAt = distinct.findIndex(([sequence], at) => sequence !== at);
    const whole = missingAt < 0 ? distinct : distinct.slice(0, missingAt);
    const texts = whole.map(([, text]) => (Buffer.byteLength(text) < this.chunkWidth ? `${text} ` : text));
    const sql = unescapeLines(texts.join(""));
    return { sql, reports: sql.trim() === "" ? WITHHELD_TEXT : undefined, cut: missingAt >= 0 };
  }

  private noteTime(time: number, lastTime: number): void {
    this.first = Math.min(this.first, time);
    this.last = Math.max(this.last, lastTime);
    if (this.previousTime > 0 && time !== this.previousTime) {
      this.trend += Math.sign(time - this.previousTime);
      this.moves++;
    }
    this.previousTime = time;
  }

  private shapeId({ sql, reports, cut = false }: LogEntry): number | null {
    const shape = reports ? JSON.stringify(reports) : shapeOf(sql, this.dialect);
    const cached = cut ? undefined : this.shapes.get(shape);
    if (cached !== undefined) return cached;
    const id = this.storedShape(withSteadyNames(shape), reports !== undefined, cut);
    this.cachedCharacters += shape.length;
    if (this.cachedCharacters > MAX_CACHED_CHARACTERS) {
      this.shapes.clear();
      this.cachedCharacters = 0;
    }
    // A copy, because a slice would keep the whole chunk of the log alive.
    if (!cut) this.shapes.set(structuredClone(shape), id);
    return id;
  }

  /** `shape` is SQL, or with `isReports` an entry's reports as JSON. */
  private storedShape(shape: string, isReports: boolean, cut: boolean): number | null {
    const { dialect } = this;
    const masked = isReports ? { text: shape, mayHideColumns: false } : withoutQuotedValues(shape, dialect);
    const key = digest([dialect.name, masked.text, cut, ...(masked.mayHideColumns ? [true] : [])]);
    return this.sink.shapeId(key, () => {
      const whole = isReports ? reportedStatements(JSON.parse(shape), dialect) : statementsOf(masked, dialect);
      const statements = cut ? cutShort(whole) : whole;
      return statements.length > 0 ? statements : null;
    });
  }

  private actorId(entry: LogEntry): number {
    const { user, client, database, schema } = entry;
    const sink = sinkOf(entry);
    const key = `${user}\0${client}\0${database}\0${schema}\0${sink?.name}`;
    if (this.actors.size > MAX_CACHED_ACTORS) this.actors.clear();
    return getOrAdd(this.actors, key, () => {
      if (database !== undefined) this.databases.add(database.toLowerCase());
      return this.sink.actorId({ dialect: this.dialect.name, user, client, database, schema, sink });
    });
  }
}

/** Where a log names no connection, a user stands for one, in any letter case. */
function connectionOf({ outcome, session, user, database }: LogEntry): string {
  if (outcome === "total") return `totals ${user} ${database}`.toLowerCase();
  return session ?? `user ${user}`.toLowerCase();
}

function emptyNote({ caveat, whenEmpty = "Check the period and the filters of the export." }: LogFormat): string {
  return ["It holds no statements, so it adds nothing to the graph.", whenEmpty, caveat].filter(Boolean).join(" ");
}

/** Two hashes side by side. A number is a much smaller key for a million rows than a connection's name. Stores keep it. */
function hash53(text: string): number {
  let high = 0x9e3779b9;
  for (let at = 0; at < text.length; at++) high = Math.imul(high ^ text.charCodeAt(at), 0x5bd1e995) ^ (high >>> 15);
  return (high >>> 11) * 2 ** 32 + (fnv1a(text) >>> 0);
}
