// The current graph, read from SQLite as it is asked for.

import type Database from "better-sqlite3";
import { compareText, getOrAdd, groupBy, unique } from "../model/collections.ts";
import { type Dataset, spelling } from "../model/dataset.ts";
import type { Endpoint, GraphEdge } from "../model/edge.ts";
import type { Direction, GraphGap } from "../model/gap.ts";
import type { GraphReader } from "../model/graph-reader.ts";
import { combined, type ImportedLog, type Runs } from "../model/runs.ts";
import type { Step } from "../model/step.ts";
import { type Connection, connect } from "./connection.ts";
import { unpackEdges } from "./edge-rows.ts";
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

const LINKS = `
  SELECT source.dataset AS source, target.dataset AS target, links.edges, steps.name AS step, inputs.path AS file, inputs.runs
  FROM links
  JOIN names source ON source.id = links.source
  JOIN names target ON target.id = links.target
  JOIN steps ON steps.id = links.step
  JOIN inputs ON inputs.id = steps.input AND inputs.retired_in IS NULL
    AND (inputs.runs IS NULL OR steps.name NOT IN (SELECT logged FROM twins))`;
const STEPS = `
  SELECT steps.name, inputs.path, inputs.kind, inputs.runs, twins.committed, steps.details
  FROM inputs JOIN steps ON steps.input = inputs.id LEFT JOIN twins ON twins.logged = steps.name
  WHERE retired_in IS NULL ORDER BY inputs.path, steps.id`;
const IN_ORDER = "ORDER BY inputs.path, links.rowid";

export class StoreReader implements GraphReader {
  private readonly db: Connection;
  private readonly prepared = new Map<string, Database.Statement>();
  private readonly known = new Map<string, Dataset | undefined>();

  /** It sees the snapshot that was current when it opened, whatever is scanned later. */
  constructor(path: string) {
    this.db = connect(path);
    this.db.exec("BEGIN");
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

  edgesAt(name: string, direction: Direction): GraphEdge[] {
    const rows = this.query(
      `${LINKS} WHERE ${direction === "upstream" ? "target" : "source"}.dataset = ? ${IN_ORDER}`,
    ).all(name);
    return (rows as LinkRow[]).flatMap((row) => this.edgesOf(row));
  }

  *edges(): Iterable<GraphEdge> {
    for (const row of this.query(`${LINKS} ${IN_ORDER}`).iterate()) yield* this.edgesOf(row as LinkRow);
  }

  steps(): Step[] {
    const names = new Map(this.query("SELECT key, dataset FROM names").raw().all() as [string, string][]);
    const named = (keys: readonly string[]): string[] => unique(keys.map((key) => names.get(key) ?? key));
    type StepRow = [id: string, path: string, kind: string, runs: string | null, twin: string | null, details: string];
    const rows = this.query(STEPS).raw().all() as StepRow[];
    const twinsOf = groupBy(
      rows.filter((row) => row[4] !== null),
      (row) => row[4],
    );
    return rows
      .filter((row) => row[4] === null)
      .map(([id, path, kind, ownRuns, , details]): Step => {
        const step = parseStored(details) as Omit<Step, "id" | "file" | "origin">;
        const all = [ownRuns, ...(twinsOf.get(id) ?? []).map((row) => row[3])].flatMap((json) =>
          json === null ? [] : [parseStored<Runs>(json)],
        );
        const [first] = all.sort((a, b) => compareText(a.first ?? "", b.first ?? ""));
        const place = kind === "log" && first ? { file: first.file, line: first.line } : { file: path };
        const origin = kind === "log" ? "log" : kind === "config" ? "declared" : "file";
        return {
          id,
          ...step,
          ...place,
          origin,
          reads: named(step.reads),
          writes: named(step.writes),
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
    const place = logged ? { file: logged.file, line: logged.line, query: logged.query } : { file };
    return unpackEdges(edges, source, target).map((edge) => ({
      ...edge,
      from: this.spelled(edge.from),
      to: this.spelled(edge.to),
      step,
      ...place,
    }));
  }

  /** Two files may write one column in different cases. */
  private spelled(end: Endpoint): Endpoint {
    const column = end.column === null ? undefined : spelling(this.dataset(end.dataset)?.columns ?? [], end.column);
    return column === undefined || column === end.column ? end : { dataset: end.dataset, column };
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
