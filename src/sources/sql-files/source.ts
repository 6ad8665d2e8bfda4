// Plain SQL files under the scanned paths, and schema files of DDL.

import { getOrAdd, groupBy, once, unique } from "../../model/collections.ts";
import { digest } from "../../model/digest.ts";
import { namesDeclarations } from "../../project/configs.ts";
import type { ConfiguredFile, LoadedFile, ScannedProject } from "../../project/scanned-project.ts";
import type { FileSettings } from "../../project/settings.ts";
import { findDialect } from "../../sql/dialects.ts";
import { type DialectScores, inferDialects, scoreDialects } from "../../sql/infer-dialect.ts";
import { SQL_FILE } from "../../text/file-kinds.ts";
import { isColumnExport } from "../catalog/schema-file.ts";
import type { Input, PlannedInput, Source } from "../source.ts";
import { readSqlFile, type SqlFileMemo } from "./read-sql-file.ts";

interface SqlFile extends ConfiguredFile {
  readonly kind: "sql" | "schema";
  readonly held: boolean;
  readonly stamp: string | undefined;
  /** The signs of each dialect in it, where no setting names one. */
  readonly scores: DialectScores | undefined;
  load(): LoadedFile;
}

const CREATED =
  /\bcreate\s+(?:(?!temp)\w+\s+){0,4}?(?:table|view|function|procedure|proc|macro)\s+(?:if\s+not\s+exists\s+)?([\w.\-"`[\]]+)/gi;

export const sqlFileSource: Source<SqlFileMemo> = {
  name: "sql files",
  plan({ project, imports, stored, isTaken }) {
    const { scanned } = project;
    const free = (paths: readonly string[]): string[] => paths.filter((path) => !isTaken(path));
    // A folder that cannot be listed is a gap, as a file that cannot be read is.
    const [sql, closed] = [scanned.find(SQL_FILE), scanned.closedFolders()];
    const found = free(
      unique([...sql.paths, ...closed.paths, ...scanned.named.filter((path) => !namesDeclarations(path))]),
    );
    const excluded = new Set(found.filter((path) => project.isExcluded(path)));
    const held = [...stored.values()].filter(({ path, kind }) => kind === "sql" && scanned.isHeld(path));

    const files = new Map<string, SqlFile>();
    const add = (file: ConfiguredFile, kind: SqlFile["kind"], isHeld: boolean): SqlFile =>
      getOrAdd(files, file.path, () => sqlFile(project, file, kind, isHeld, stored.get(file.path)));
    for (const path of found) if (!excluded.has(path)) add(project.configured(path), "sql", false);
    const schemas = project.schemaFiles(imports.logs).filter(({ path }) => !isColumnExport(path));
    for (const { path } of held) add(project.configured(path), "sql", !schemas.some((schema) => schema.path === path));
    for (const schema of schemas) add(schema, "schema", false);

    return {
      inputs: [...groupBy(files.values(), ({ group }) => group).values()].flatMap((group) => {
        const inferred = inferDialects(new Map(group.map(({ path, scores }) => [path, scores ?? {}])));
        return group.map((file) => planned(file, inferred.get(file.path), project));
      }),
      summary: (inputs) => ({
        skipped: {
          ignored: free([...sql.ignored, ...closed.ignored, ...scanned.packageFolders()]),
          excluded: [...excluded],
          rollbacks: inputs.filter(({ memo }) => memo?.hasRollback).map(({ path }) => path),
        },
      }),
    };
  },
};

function sqlFile(
  project: ScannedProject,
  file: ConfiguredFile,
  kind: SqlFile["kind"],
  held: boolean,
  old: Input<SqlFileMemo> | undefined,
): SqlFile {
  const { path, settings } = file;
  const load = once(() => (kind === "schema" ? project.loadSchema(file) : project.load(path, settings.encoding)));
  const stamp = held ? undefined : project.status(path)?.stamp;
  const isSame = (): boolean => held || old?.stamp?.split(" ")[0] === (stamp ?? "") || old?.sha256 === load().sha256;
  const scores = settings.dialect ? undefined : (isSame() && old?.memo?.scores) || scoreDialects(load().text);
  return { ...file, kind, held, stamp, scores, load };
}

/** Most files share their settings with many others. The settings themselves are never stored: `vars` may hold credentials. */
const settingsDigests = new WeakMap<FileSettings, string>();

function planned(file: SqlFile, inferred: string | undefined, project: ScannedProject): PlannedInput<SqlFileMemo> {
  const { path, kind, held, stamp, settings, scores, load } = file;
  const dialect = findDialect(settings.dialect ?? inferred).name;
  const how = `${dialect} ${getOrAdd(settingsDigests, settings, () => digest(settings))}`;
  return {
    path,
    kind,
    held,
    dialect,
    readFirst: kind === "schema",
    stamp: stamp && `${stamp} ${how}`,
    fingerprint: () => `${load().sha256.slice(0, 16)} ${how}`,
    defines: () => [
      ...Array.from(load().text.matchAll(CREATED), ([, name = ""]) => name.replace(/["`[\]]/g, "")),
      ...(settings.target ? [settings.target] : []),
    ],
    read: (catalog) =>
      held && !project.status(path) ? undefined : readSqlFile(file, load(), { dialect, scores }, catalog),
  };
}
