// `import`: store each log's runs and replay all of them, and store each other document whole.

import { existsSync, statSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { globSync } from "glob";
import { digest } from "../model/digest.ts";
import { InputError } from "../model/errors.ts";
import type { ImportedLog } from "../model/runs.ts";
import { rootConfig } from "../project/configs.ts";
import { isPattern } from "../project/files.ts";
import { findProject, type ProjectOptions } from "../project/location.ts";
import { fromRoot, isInside } from "../project/paths.ts";
import type { StoredDocument } from "../sources/documents.ts";
import { type ColumnMap, checkColumnMap } from "../sources/history/formats/records.ts";
import { Intake, type LogReport } from "../sources/history/intake.ts";
import { checkTimeOptions, LogTimes } from "../sources/history/log-times.ts";
import { readLog } from "../sources/history/read-log.ts";
import { isPostgresUrl, serverName } from "../sources/history/server-url.ts";
import { type ImportedFile, withImportedFile } from "../sources/imported-file.ts";
import { SOURCES } from "../sources/index.ts";
import { describeJobs, type JobCounts } from "../sources/openlineage/jobs.ts";
import { findDialect } from "../sql/dialects.ts";
import type { HistoryStore } from "../store/history.ts";
import { encodingNamed } from "../text/read-file.ts";
import type { GuessedZone, TimeOptions } from "../text/times.ts";
import { VERSION } from "../version.ts";
import { type DocumentReport, withDocument } from "./import-documents.ts";
import { requireFiles } from "./scan.ts";
import type { ScanSummary } from "./summary.ts";
import { updateStore } from "./update-store.ts";

export interface ImportOptions extends ProjectOptions, TimeOptions {
  /** By default the format's own. */
  readonly dialect?: string | undefined;
  readonly schema?: readonly string[] | undefined;
  /** For any table of queries: which column has the `sql`, the `time`, the `user` and so on. */
  readonly map?: ColumnMap | undefined;
  /** That of logs which are not UTF-8, such as windows-1252. */
  readonly encoding?: string | undefined;
}

export interface ImportSummary
  extends Pick<
    ScanSummary,
    "db" | "snapshot" | "changed" | "datasets" | "manualSteps" | "gaps" | "example" | "queries" | "dbt"
  > {
  /** `repeated` is true for a file whose bytes were imported before. */
  readonly logs: readonly (LogReport & {
    readonly name: string;
    readonly repeated: boolean;
    readonly guessedZone?: GuessedZone | undefined;
  })[];
  /** What was not query history, such as dbt's manifest. */
  readonly documents: readonly DocumentReport[];
  /** Where OpenLineage's events were imported: what all those in the store come to. */
  readonly jobs?: JobCounts | undefined;
}

/** A source is a file, a folder, a glob pattern, a postgres:// URL, or `-` for standard input. */
export async function importLogs(sources: readonly string[], options: ImportOptions = {}): Promise<ImportSummary> {
  const project = findProject(options);
  const chosen = options.dialect === undefined ? undefined : findDialect(options.dialect);
  const encoding = options.encoding === undefined ? undefined : encodingNamed(options.encoding);
  checkColumnMap(options.map ?? {});
  checkTimeOptions(options);
  requireFiles(project.cwd, options.schema);
  const found = (await Promise.all(sources.map((source) => expand(source, project.cwd)))).flat();
  const reports: DocumentReport[] = [];
  const logs: ImportSummary["logs"][number][] = [];
  let jobs: JobCounts | undefined;

  const given = options.schema?.map((path) => resolve(project.cwd, path));
  const { summary } = await updateStore({ ...project, given }, "import", async (before) => {
    const { root, files, openHistory } = before;
    let { documents } = before;
    const history = openHistory();
    const config = await rootConfig(files, root);
    const schema = given?.map((path) => fromRoot(root, path)) ?? [];
    const added: StoredDocument[] = [];
    let changed = false;
    const keep = (document: StoredDocument): void => {
      const outcome = withDocument(documents, document);
      documents = outcome.documents;
      reports.push(outcome.report);
      added.push(document);
    };
    const addLog = async (name: string, read: (intake: Intake) => Promise<string>): Promise<void> => {
      const pending = history.newImport();
      try {
        const intake = new Intake(pending, chosen, findDialect(config?.dialect), new LogTimes(options));
        const sha256 = await read(intake);
        const { newestFirst, ...report } = intake.finish();
        const { format, dialect, first, last, stretches, databases, entries, broken } = report;
        const log = {
          name,
          sha256,
          format,
          dialect,
          first,
          last,
          stretches,
          databases,
          entries,
          broken,
          brokenAt: report.problems[0]?.line,
          schema,
          settings: digest([
            VERSION,
            options.map ?? {},
            dialect,
            ...[options.dateOrder, options.timeZone, encoding].filter(Boolean),
          ]),
        };
        const repeated = makeRoomFor(log, history);
        if (!repeated) pending.keep(log, newestFirst);
        changed ||= !repeated;
        logs.push({ name, repeated, ...report, guessedZone: intake.times.guessedZone });
      } finally {
        pending.close();
      }
    };
    const addFile = async (file: ImportedFile): Promise<void> => {
      const { name } = file;
      const owner = SOURCES.find(({ documents }) => documents?.recognises(file));
      if (owner?.documents)
        return keep({ ...(await owner.documents.read(file, { root, dialect: chosen?.name })), kind: owner.name, name });
      return addLog(name, (intake) => readLog(file, options.map ?? {}, intake).then(file.sha256));
    };
    for (const source of found) {
      const name = importName(source, project.cwd, root);
      if (isPostgresUrl(source)) await addLog(name, (intake) => readServer(source, intake));
      else await withImportedFile(name, source === "-" ? process.stdin : source, encoding, addFile);
    }
    // An earlier version may have stored more of a log than this one does.
    const remaining = new Set([...history.imports().values()].map(({ settings, sha256 }) => settings + sha256));
    const erases = [...before.logs.values()].some(({ settings, sha256 }) => !remaining.has(settings + sha256));
    if (erases) history.sweep();
    if (reports.some(({ kind }) => kind === "openlineage"))
      jobs = describeJobs(documents.flatMap(({ events }) => events ?? [])).counts;
    return {
      replayUntil: changed ? Number.POSITIVE_INFINITY : undefined,
      erases,
      documents,
      changedDocuments: [...added, ...before.documents.filter((old) => !documents.includes(old))],
    };
  });
  const { db, snapshot, changed, datasets, manualSteps, gaps, example, queries, dbt } = summary;
  return { logs, documents: reports, jobs, dbt, db, snapshot, changed, queries, datasets, manualSteps, gaps, example };
}

/** What the store calls a file, a server or standard input. */
export function importName(given: string, cwd: string, root: string): string {
  return given === "-"
    ? "standard input"
    : isPostgresUrl(given)
      ? serverName(given)
      : fromRoot(root, resolve(cwd, given));
}

async function expand(source: string, cwd: string): Promise<string[]> {
  if (source === "-" || isPostgresUrl(source)) return [source];
  const path = resolve(cwd, source);
  const isThere = existsSync(path);
  if (!isThere && !isPattern(path)) throw new InputError(`${source} does not exist. Check the path.`);
  if (isThere && !statSync(path).isDirectory()) return [path];
  // Hidden files, notes and Spark's _SUCCESS are no part of an export.
  const files = !isThere
    ? globSync(path, { absolute: true, nodir: true })
    : globSync("**/[!_]*", { cwd: path, absolute: true, nodir: true, ignore: "**/*.md" });
  if (files.length === 0) throw new InputError(`${source} holds no files. Check the path.`);
  const leaders: string[] = [];
  for (const file of files) {
    const reader = SOURCES.find(({ documents }) => documents?.standsForFolder === basename(file))?.documents;
    if (reader && (await withImportedFile(source, file, undefined, async (opened) => reader.recognises(opened))))
      leaders.push(file);
  }
  const isLed = (file: string): boolean => leaders.some((leader) => leader !== file && isInside(file, dirname(leader)));
  return files.filter((file) => !isLed(file)).sort();
}

/** Gives an empty checksum, since a server is different each time. */
async function readServer(url: string, intake: Intake): Promise<string> {
  await (await import("../sources/history/live-postgres.ts")).readServer(url, intake);
  return "";
}

/** Removes an earlier reading of the same bytes or server that this one corrects. True where there is nothing to correct. */
function makeRoomFor(log: ImportedLog, history: HistoryStore): boolean {
  for (const [id, old] of history.imports()) {
    if (old.sha256 !== log.sha256 || (log.sha256 === "" && old.name !== log.name)) continue;
    if (log.sha256 !== "" && old.settings === log.settings && log.schema.every((path) => old.schema.includes(path)))
      return true;
    history.remove(id);
  }
  return false;
}
