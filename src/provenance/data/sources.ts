// From a location to its table. An engine loads only when there is data of its kind.

import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { getOrAdd } from "../../model/collections.ts";
import { type DataLocation, locationName } from "../../model/data.ts";
import { type Dataset, spelling, sqlNameOf } from "../../model/dataset.ts";
import { InputError } from "../../model/errors.ts";
import { SuffixIndex } from "../../model/names.ts";
import type { Bounds } from "../../project/bounds.ts";
import { isPostgresUrl } from "../../sources/history/server-url.ts";
import { dataFileKind } from "../../text/file-kinds.ts";
import { readFailure } from "../../text/read-file.ts";
import type { DuckFormat } from "./duckdb.ts";
import { type DataRelation, type Engine, NoData } from "./engine.ts";
import { DataTable, reading } from "./table.ts";

const MAX_LISTED = 12;

export function locationOf({ name, kind, data }: Dataset): DataLocation | undefined {
  if (data?.file !== undefined || data?.env !== undefined) return data;
  const isLocalFile = kind === "file" && !/:\/\/|^@|[*{]|^standard (?:in|out)put/.test(name);
  return isLocalFile ? { ...data, file: name.replace(/ \(exported\)$/, "") } : undefined;
}

/** Holds each connection until it is closed. */
export class DataSources {
  private readonly root: string;
  private readonly bounds: Bounds | undefined;
  private readonly engines = new Map<string, Promise<Engine>>();
  private readonly tables = new Map<string, Promise<DataTable>>();

  /** With `bounds`, no file outside them is read. */
  constructor(root: string, bounds?: Bounds) {
    this.root = root;
    this.bounds = bounds;
  }

  /** Where the dataset is a whole database, `having` picks its one table with those columns. */
  of(dataset: Dataset, having: readonly string[] = []): Promise<DataTable> {
    return getOrAdd(this.tables, dataset.name, async () => {
      const location = locationOf(dataset);
      if (dataset.kind === "ephemeral") throw new NoData(`${dataset.name} is an ephemeral model, so it has no table.`);
      if (!location)
        throw new NoData(`Nothing says where the data of ${dataset.name} is. Give it \`data\` in lineage.yaml.`);
      return this.open(location, dataset.kind === "file" ? undefined : sqlNameOf(dataset), having);
    });
  }

  /** In a database, `name` is the table unless the location names one. With neither, it must have just one. */
  open(location: DataLocation, name?: string, having: readonly string[] = []): Promise<DataTable> {
    const holder = locationName({ ...location, table: undefined });
    return reading(holder, async () => {
      const engine = await getOrAdd(this.engines, holder, () => this.connect(location));
      const [all, wanted] = [await engine.relations(), location.table ?? name];
      const fitting: DataRelation[] = [];
      for (const candidate of wanted === undefined && having.length > 0 ? all : []) {
        const columns = await engine.columnsOf(candidate);
        if (having.every((column) => spelling(columns, column) !== undefined)) fitting.push(candidate);
      }
      const relation = chosen(fitting.length === 1 ? fitting : all, wanted, holder);
      return new DataTable(engine, relation, await engine.columnsOf(relation), {
        ...location,
        table: relation.name || undefined,
      });
    });
  }

  async isDatabase(file: string): Promise<boolean> {
    const format = await formatOf(resolve(this.root, file), file).catch(() => undefined);
    return format === "sqlite" || format === "duckdb";
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.engines.values()].map(async (engine) => (await engine).close()));
    this.engines.clear();
    this.tables.clear();
  }

  private async connect({ file = "", env }: DataLocation): Promise<Engine> {
    if (env !== undefined) {
      const url = process.env[env]?.trim() ?? "";
      if (isPostgresUrl(url)) return (await import("./postgres.ts")).openPostgres(url);
      throw new InputError(`$${env} ${url ? "is not a postgres:// URL" : "is not set"}. Set it to the server's URL.`);
    }
    const path = resolve(this.root, file);
    if (this.bounds?.holds(path) === false)
      throw new InputError(`${file} leads out of ${this.bounds.name}. To read it, name it or its folder with --allow.`);
    const format = await formatOf(path, file);
    if (format === "sqlite") return (await import("./sqlite.ts")).openSqlite(path);
    return (await import("./duckdb.ts")).openDuckDb(path, format, this.bounds?.given);
  }
}

async function formatOf(path: string, shown: string): Promise<DuckFormat | "sqlite"> {
  const start = await buffer(createReadStream(path, { end: 15 })).catch((error) => {
    throw error.code === "EISDIR"
      ? new NoData(`${shown} is a folder, so its rows are not read.`)
      : readFailure(error, shown);
  });
  const magic = start.toString("latin1");
  if (magic.startsWith("SQLite format 3")) return "sqlite";
  if (magic.startsWith("DUCK", 8)) return "duckdb";
  if (magic.startsWith("PAR1")) return "parquet";
  const kind = dataFileKind(path);
  if (kind === "json") return "json";
  if (kind === "delimited") return "csv";
  if (kind === "database" || /\.parquet$/i.test(path))
    throw new InputError(`Cannot read ${shown}: it is empty, damaged, or not what its name says.`);
  throw new NoData(`${shown} is not CSV, Parquet, JSON, SQLite or DuckDB, so its rows are not read.`);
}

function chosen(relations: readonly DataRelation[], name: string | undefined, holder: string): DataRelation {
  const [first] = relations;
  if (first && (first.name === "" || (name === undefined && relations.length === 1))) return first;
  const listed = (all: readonly DataRelation[]): string =>
    all
      .slice(0, MAX_LISTED)
      .map((relation) => relation.name)
      .join(", ") + (all.length > MAX_LISTED ? ", …" : "");
  if (name === undefined)
    throw new InputError(
      `${holder} has ${relations.length} tables (${listed(relations)}). Name one as ${holder}#TABLE.`,
    );
  const exact = relations.filter((relation) => relation.name === name);
  const index = new SuffixIndex(relations.map((relation) => [relation.name.toLowerCase(), relation]));
  const found = exact.length > 0 ? exact : index.matches(name.toLowerCase());
  if (found.length === 1) return found[0] as DataRelation;
  throw new InputError(
    found.length === 0
      ? `${holder} has no table ${name}. It has: ${listed(relations) || "none"}.`
      : `In ${holder}, ${name} could be any of ${listed(found)}. Give its \`data\` a \`table\` in lineage.yaml.`,
  );
}
