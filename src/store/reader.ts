// The current graph, read from SQLite as it is asked for.

import type Database from "better-sqlite3";
import { compareText, getOrAdd, groupBy, once, remembering, unique } from "../model/collections.ts";
import { type Dataset, spelling } from "../model/dataset.ts";
import type { Endpoint, GraphEdge } from "../model/edge.ts";
import type { Direction, GraphGap } from "../model/gap.ts";
import type { ComparedGraph, Evidence, SurveyReader } from "../model/graph-reader.ts";
import { type InputKind, isDeclaring } from "../model/input.ts";
import { combined, type ImportedLog, type Runs } from "../model/runs.ts";
import type { Step } from "../model/step.ts";
import type { UnreadText } from "../model/unread-text.ts";
import { projectPaths } from "../project/scanned-paths.ts";
import { type Connection, connect, explained, latestSnapshot } from "./connection.ts";
import { unpackEdges, unpackFacts } from "./edge-rows.ts";
import { importedLogs } from "./history.ts";
import { parseStored } from "./json.ts";

interface LinkRow {
  readonly source: string;
  readonly target: string;
  readonly edges: string;
  readonly step: string;
  readonly file: string;
  readonly runs: string | null;
}

type StepRow = [
  id: string,
  path: string,
  kind: InputKind,
  runs: string | null,
  twin: string | null,
  details: string,
  facts: string | null,
];

const CURRENT_LINKS = `
  FROM links
  JOIN names source ON source.id = links.source
  JOIN names target ON target.id = links.target
  JOIN steps ON steps.id = links.step
  JOIN inputs ON inputs.id = steps.input AND steps.name NOT IN superseded
    AND (inputs.runs IS NULL OR steps.name NOT IN (SELECT logged FROM twins))`;
const LINKS = `
  SELECT source.dataset AS source, target.dataset AS target, links.edges, steps.name AS step, inputs.path AS file, inputs.runs
  ${CURRENT_LINKS}`;
const STEPS = `
  SELECT steps.name, inputs.path, inputs.kind, inputs.runs, twins.committed, steps.details, iif($withFacts, steps.facts, NULL)
  FROM inputs JOIN steps ON steps.input = inputs.id LEFT JOIN twins ON twins.logged = steps.name
  WHERE steps.name NOT IN superseded`;
const NAMED = `
  AND steps.name IN (SELECT value FROM json_each($ids) UNION SELECT logged FROM twins WHERE committed IN (SELECT value FROM json_each($ids)))`;
const HAS_UNREAD = `instr(facts, '"unread":{')`;
const STEP_ORDER = "ORDER BY inputs.path, steps.id";
const IN_ORDER = "ORDER BY inputs.path, links.rowid";

/** Opens a store for one question. */
export function readingStore<Answer>(path: string, ask: (store: StoreReader) => Answer): Answer {
  const store = new StoreReader(path);
  try {
    return ask(store);
  } catch (error) {
    throw explained(error, path);
  } finally {
    store.close();
  }
}

export class StoreReader implements SurveyReader, ComparedGraph {
  private readonly db: Connection;
  private readonly prepared = new Map<string, Database.Statement>();
  private readonly known = new Map<string, Dataset | undefined>();
  private scriptFacts: ReturnType<ComparedGraph["scripts"]> | undefined;

  /** It sees the snapshot that was current when it opened, whatever is scanned later. */
  constructor(store: string | Connection) {
    this.db = typeof store === "string" ? connect(store) : store;
    if (!this.db.inTransaction) this.db.exec("BEGIN");
  }

  /** Zero before the first scan. */
  snapshot(): number {
    return this.query("SELECT coalesce(max(id), 0) FROM snapshots").pluck().get() as number;
  }

  dataset(name: string): Dataset | undefined {
    return getOrAdd(
      this.known,
      name,
      () => this.details<Dataset>("SELECT details FROM datasets WHERE name = ?", name)[0],
    );
  }

  datasetsEndingIn(word: string): Dataset[] {
    return this.details("SELECT details FROM datasets WHERE last_word = ? ORDER BY name", word);
  }

  datasets(): Dataset[] {
    return this.details("SELECT details FROM datasets ORDER BY name");
  }

  namesStarting(start: string, limit: number): string[] {
    const sql = "SELECT name FROM datasets WHERE instr(lower('.' || name), lower('.' || ?)) ORDER BY name LIMIT ?";
    return this.query(sql).pluck().all(start, limit) as string[];
  }

  nameOf(key: string): string | undefined {
    return (this.query("SELECT dataset FROM names WHERE key = ?").pluck().get(key) as string | null) ?? undefined;
  }

  countDatasets(): number {
    return this.query("SELECT count(*) FROM datasets").pluck().get() as number;
  }

  leaves(): Dataset[] {
    return this.details(`SELECT details FROM datasets WHERE name IN (
      SELECT name FROM datasets AS own
      WHERE NOT EXISTS (SELECT 1 ${CURRENT_LINKS} WHERE source.dataset = own.name AND target.dataset <> own.name)
    ) ORDER BY name`);
  }

  datasetsWith(field: "tags" | "usage"): Dataset[] {
    // Searching the text is far quicker than parsing it. A column of that name matches too.
    const sql = "SELECT details FROM datasets NOT INDEXED WHERE instr(details, ?) ORDER BY name";
    return this.details<Dataset>(sql, `"${field}":`).filter(
      (dataset) => field === "tags" || dataset.usage !== undefined,
    );
  }

  neighbours(name: string, direction: Direction): string[] {
    const [near, far] = direction === "upstream" ? ["target", "source"] : ["source", "target"];
    const sql = `SELECT DISTINCT ${far}.dataset ${CURRENT_LINKS} WHERE ${near}.dataset = $name AND ${far}.dataset <> $name`;
    return this.query(sql).pluck().all({ name }) as string[];
  }

  edgesAt(name: string, direction: Direction): GraphEdge[] {
    const rows = this.query(
      `${LINKS} WHERE ${direction === "upstream" ? "target" : "source"}.dataset = ? ${IN_ORDER}`,
    ).all(name);
    return (rows as LinkRow[]).flatMap((row) => this.edgesOf(row));
  }

  *edges(): Iterable<GraphEdge> {
    for (const row of this.query(`${LINKS} ${IN_ORDER}`).iterate()) yield* this.edgesOf(row as LinkRow);
  }

  pairs(): [string, string][] {
    const sql = `SELECT DISTINCT source.dataset, target.dataset ${CURRENT_LINKS} WHERE source.dataset <> target.dataset`;
    return this.query(sql).raw().all() as [string, string][];
  }

  evidence(): Evidence {
    const counts = this.query("SELECT kind, count(*) FROM inputs GROUP BY kind").raw().all() as [InputKind, number][];
    const { sql: scripts = 0, schema = 0, config = 0, records } = Object.fromEntries(counts);
    const updated = this.query("SELECT created_at FROM snapshots ORDER BY id DESC LIMIT 1").pluck().get() as string;
    const documents = this.query("SELECT DISTINCT name FROM documents ORDER BY name").pluck().all() as string[];
    const configs = this.query("SELECT path FROM inputs WHERE kind = 'config'").pluck().all() as string[];
    return {
      files: scripts + schema,
      searched: {
        files: this.query(`SELECT count(*) FROM inputs WHERE kind = 'searched' AND ${HAS_UNREAD}`)
          .pluck()
          .get() as number,
        paths: projectPaths(this.root() ?? "", this.scannedPaths(), configs),
      },
      declarations: config,
      records,
      logs: this.logs(),
      documents,
      updated,
    };
  }

  /** The one that most inputs were read in. */
  dialect(): string | undefined {
    const sql = "SELECT dialect FROM inputs WHERE dialect <> 'ansi' GROUP BY dialect ORDER BY count(*) DESC, dialect";
    return this.query(sql).pluck().get() as string | undefined;
  }

  /** By a step's id: its file's checksum or, where it has no file, its input's SQL. */
  texts(): Map<string, { sha256: string | null; sql: string | null }> {
    const select = "SELECT steps.name, sha256, sql FROM inputs JOIN steps ON steps.input = inputs.id";
    const rows = this.query(select).raw().all() as [string, string | null, string | null][];
    return new Map(rows.map(([id, sha256, sql]) => [id, { sha256, sql }]));
  }

  /** The files that the graph was read from. */
  files(): { path: string; kind: InputKind; sha256: string; dialect: string }[] {
    const sql = "SELECT path, kind, sha256, dialect FROM inputs WHERE sha256 IS NOT NULL ORDER BY path";
    return this.query(sql).all() as ReturnType<StoreReader["files"]>;
  }

  scannedPaths(): string[] {
    return this.query("SELECT path FROM scan_paths").pluck().all() as string[];
  }

  countManualSteps(): number {
    const sql = "SELECT count(*) FROM inputs JOIN steps ON steps.input = inputs.id WHERE kind = 'config'";
    return this.query(sql).pluck().get() as number;
  }

  scripts(): ReturnType<ComparedGraph["scripts"]> {
    const sql = "SELECT path, facts FROM inputs WHERE kind IN ('sql', 'schema') ORDER BY path";
    this.scriptFacts ??= (this.query(sql).raw().all() as [string, string][]).map(([file, json]) => ({
      file,
      facts: parseStored(json),
    }));
    return this.scriptFacts;
  }

  readonly unreadTexts = once((): ReturnType<ComparedGraph["unreadTexts"]> => {
    const rows = this.query(`SELECT path, facts FROM inputs WHERE ${HAS_UNREAD} ORDER BY path`).raw().all();
    return (rows as [string, string][]).map(([file, json]) => ({ file, ...parseStored<{ unread: UnreadText }>(json) }));
  });

  /** The project's folder. */
  root(): string | undefined {
    return latestSnapshot(this.db, this.db.name)?.root;
  }

  steps({ withFacts = true } = {}): Step[] {
    return this.stepsOf(
      this.query(`${STEPS} ${STEP_ORDER}`)
        .raw()
        .all({ withFacts: Number(withFacts) }) as StepRow[],
    );
  }

  stepsNamed(ids: readonly string[]): Step[] {
    return this.stepsOf(
      this.query(`${STEPS} ${NAMED} ${STEP_ORDER}`)
        .raw()
        .all({ ids: JSON.stringify(ids), withFacts: 1 }) as StepRow[],
    );
  }

  private stepsOf(rows: readonly StepRow[]): Step[] {
    const nameOf = remembering((key) => this.nameOf(key) ?? key);
    const named = (keys: readonly string[]): string[] => unique(keys.map(nameOf));
    const twinsOf = groupBy(
      rows.filter((row) => row[4] !== null),
      (row) => row[4],
    );
    return rows
      .filter((row) => row[4] === null)
      .map(([id, path, kind, ownRuns, , details, facts]): Step => {
        const step = parseStored(details) as Omit<Step, "id" | "file" | "origin">;
        const all = [ownRuns, ...(twinsOf.get(id) ?? []).map((row) => row[3])].flatMap((json) =>
          json === null ? [] : [parseStored<Runs>(json)],
        );
        const [first] = all.sort((a, b) => compareText(a.first ?? "", b.first ?? ""));
        const origin = ownRuns !== null ? "log" : isDeclaring(kind) ? "declared" : "file";
        const place = origin === "log" && first ? { file: first.file, line: first.line } : { file: path };
        return {
          id,
          ...step,
          ...place,
          origin,
          reads: named(step.reads),
          writes: named(step.writes),
          facts: facts === null ? undefined : unpackFacts(facts, step.reads, nameOf),
          runs: first && { ...first, ...combined(all) },
        };
      });
  }

  logs(): ImportedLog[] {
    return [...importedLogs(this.db).values()];
  }

  gaps(): GraphGap[] {
    return this.details<GraphGap>("SELECT details FROM gaps ORDER BY position").filter((gap) => !gap.onlyInWalks);
  }

  gapsAt(name: string): GraphGap[] {
    return this.details(
      "SELECT details FROM gap_datasets JOIN gaps ON position = gap WHERE dataset = ? ORDER BY position",
      name,
    );
  }

  projectWideGaps(): GraphGap[] {
    return this.details("SELECT details FROM gaps WHERE project_wide ORDER BY position");
  }

  close(): void {
    this.db.close();
  }

  private edgesOf({ source, target, edges, step, file, runs }: LinkRow): GraphEdge[] {
    const logged = runs === null ? undefined : parseStored<Runs>(runs);
    const [from, to] = [source, target].map((name) => this.dataset(name)?.columns ?? []) as [string[], string[]];
    return unpackEdges(edges, source, target).map((edge) => ({
      ...edge,
      from: spelled(edge.from, from),
      to: spelled(edge.to, to),
      line: logged ? logged.line : edge.line,
      step,
      file: logged ? logged.file : file,
      query: logged?.query,
    }));
  }

  private details<Value>(sql: string, ...parameters: readonly string[]): Value[] {
    return (
      this.query(sql)
        .pluck()
        .all(...parameters) as string[]
    ).map((json) => parseStored(json));
  }

  private query(sql: string): Database.Statement {
    return getOrAdd(this.prepared, sql, () => this.db.prepare(sql));
  }
}

/** Two files may write one column in different cases. */
function spelled(end: Endpoint, columns: readonly string[]): Endpoint {
  const column = end.column === null ? undefined : spelling(columns, end.column);
  return column === undefined || column === end.column ? end : { dataset: end.dataset, column };
}
