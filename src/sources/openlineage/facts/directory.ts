// Which node each dataset is. That depends on all the jobs: on their symlinks, their servers, and who writes a file.

import { compareText, getOrAdd, unique } from "../../../model/collections.ts";
import { type DatasetRef, hasDottedName } from "../../../model/dataset.ts";
import { digest } from "../../../model/digest.ts";
import { keyFor } from "../../../model/keys.ts";
import { endsWithParts, SuffixIndex } from "../../../model/names.ts";
import type { OwnDataset } from "../events/schema.ts";
import type { Job } from "../jobs.ts";
import { holdsFiles, type Identity, idOf, locationOf, OUTSIDE_WAREHOUSE } from "../vocabulary.ts";
import { ownTableKey, serverOf, tableRef } from "./table-names.ts";

const STREAM = /^(?:kafka|pubsub|kinesis|pulsar)(?::|$)/;
const IN_MEMORY = /^inmemory(?::|$)/;

/** A table, and the server that it is on. */
interface Hosted extends DatasetRef {
  readonly server: string | undefined;
}

export class Directory {
  /** For each path, and each other name of a table at a path, the tables that symlinks say it is. */
  private readonly symlinks = new Map<string, Map<string, Identity>>();
  private readonly jobSymlinks = new Map<Job, Map<string, Identity>>();
  private readonly parsed = new Map<string, Hosted>();
  private readonly hosted = new SuffixIndex<Hosted>();
  private readonly listed = new Set<string>();
  private readonly files = { read: new Set<string>(), written: new Set<string>(), described: new Set<string>() };
  private readonly ownKeys = new SuffixIndex<string>();

  constructor(jobs: readonly Job[]) {
    for (const job of jobs) if (!job.own) this.addSymlinks(job);
    for (const job of jobs) if (!job.own) this.addUses(job);
    const own = jobs.flatMap((job) => job.own?.datasets ?? []);
    for (const dataset of own) this.addTable(ownRef(dataset));
    for (const key of unique(own.map((dataset) => this.ownRef(dataset).key))) this.ownKeys.add(key, key);
  }

  ref(dataset: Identity, job: Job): DatasetRef {
    const table = this.tableAt(dataset, job);
    if (table) return this.qualified(table);
    const name = locationOf(dataset);
    if (!holdsFiles(dataset.namespace))
      return { name, key: `stream:${digest(name)}`, kind: STREAM.test(dataset.namespace) ? "topic" : "temporary" };
    // Only the two ends of a trail are an import and an export. A file between two jobs links them as a table would.
    if (!this.files.written.has(name)) return { name, key: keyFor("import", name), kind: "file" };
    return {
      name,
      key: this.files.read.has(name) ? keyFor("file", digest(name)) : keyFor("export", name),
      kind: "file",
    };
  }

  ownRef(dataset: OwnDataset): DatasetRef {
    return this.qualified(ownRef(dataset));
  }

  /** The keys of our own datasets that end in this one. */
  fullerOwnKeys(key: string): string[] {
    return this.ownKeys.related(key).filter((other) => other.length > key.length);
  }

  private addSymlinks(job: Job): void {
    const local = new Map<string, Identity>();
    for (const { namespace, name, tables, paths } of job.datasets) {
      const self = { namespace, name };
      const isFile = holdsFiles(namespace);
      const [table, ...others] = isFile ? tables.toSorted(byId) : [self];
      if (!table || !(isFile || isTable(self))) continue;
      for (const alias of [...paths, ...(isFile ? [self, table, ...others] : [])].map(aliasOf)) {
        local.set(alias, table);
        getOrAdd(this.symlinks, alias, () => new Map()).set(idOf(table), table);
      }
    }
    this.jobSymlinks.set(job, local);
  }

  private addUses(job: Job): void {
    const ends = job.links.flatMap(({ from, to }) => [
      { ...from, role: "read" } as const,
      { ...to, role: "written" } as const,
    ]);
    for (const use of [...job.datasets, ...ends]) {
      const table = this.tableAt(use, job);
      if (table) this.addTable(table);
      else this.files[use.role].add(locationOf(use));
    }
  }

  private addTable(table: Hosted): void {
    const id = `${table.server}\0${table.key}`;
    if (table.server !== undefined && !this.listed.has(id)) this.hosted.add(table.key, table);
    this.listed.add(id);
  }

  /** A job's own symlink decides. Another job's counts only where none disagrees. */
  private tableAt(dataset: Identity, job: Job): Hosted | undefined {
    const alias = aliasOf(dataset);
    const all = [...(this.symlinks.get(alias)?.values() ?? [])].sort(byId);
    const [only, another] = unique(all.map((one) => one.name));
    const name = this.jobSymlinks.get(job)?.get(alias)?.name ?? (another ? undefined : only);
    // One name at one path is one table, through whichever catalog a job saw it.
    const linked = all.find((one) => one.name === name);
    const table = linked ?? (isTable(dataset) ? dataset : undefined);
    return (
      table && getOrAdd(this.parsed, idOf(table), () => ({ ...tableRef(table), server: serverOf(table.namespace) }))
    );
  }

  /** Where another server has a table of this name, the server becomes its first part. SQL's name is then ambiguous. */
  private qualified(table: Hosted): DatasetRef {
    const { name, key, kind, server } = table;
    const related = server === undefined ? [] : this.hosted.related(key);
    const here = related.filter((other) => other.server === server).sort((a, b) => b.key.length - a.key.length);
    if (here.length === related.length) return { name, key, kind };
    // With a part before it, a partial name would no longer join its fuller one, so it is completed first.
    const [fullest = table] = here;
    const full = here.every((other) => endsWithParts(fullest.key, other.key)) ? fullest : table;
    if (full.key !== key) return this.qualified({ ...full, kind });
    return { name: `${server}.${name}`, key: `${digest(server)}.${key}`, kind };
  }
}

function byId(a: Identity, b: Identity): number {
  return compareText(idOf(a), idOf(b));
}

function isTable({ namespace }: Identity): boolean {
  return !holdsFiles(namespace) && !STREAM.test(namespace) && !IN_MEMORY.test(namespace);
}

function aliasOf(dataset: Identity): string {
  return holdsFiles(dataset.namespace) ? locationOf(dataset) : idOf(dataset);
}

function ownRef(dataset: OwnDataset): Hosted {
  const { id, kind, namespace, exported } = dataset;
  const name = exported ? id.replace(/ \(exported\)$/, "") : id;
  const prefixed = { file: keyFor(exported ? "export" : "import", name), query: keyFor("query", name) };
  const tableKey = kind === "routine" ? keyFor(kind, ownTableKey(dataset)) : ownTableKey(dataset);
  const key = kind === "file" || kind === "query" ? prefixed[kind] : tableKey;
  const isHosted = hasDottedName({ key }) && !OUTSIDE_WAREHOUSE.has(kind) && !holdsFiles(namespace);
  return { name: id, key, kind, server: isHosted ? serverOf(namespace) : undefined };
}
