// Reading one file into an input, and remembering what the result depended on.

import { statSync } from "node:fs";
import { resolve } from "node:path";
import { digest } from "../model/digest.ts";
import { InputError } from "../model/errors.ts";
import { isUnread } from "../model/gap.ts";
import { type InputFacts, type InputStep, NO_FACTS } from "../model/input.ts";
import type { ResolvedScript, RoutineSummary } from "../resolve/lineage.ts";
import { isColumnExport, schemaFacts } from "../sources/catalog/schema-file.ts";
import { scriptFacts } from "../sources/files/facts.ts";
import { readScript } from "../sources/files/script.ts";
import { type FileSettings, headerSettings } from "../sources/files/settings.ts";
import { type FileText, readText } from "../sources/read-file.ts";
import { type Dialect, findDialect } from "../sql/dialects.ts";
import type { DialectScores } from "../sql/infer-dialect.ts";
import type { StoredInput } from "../store/writer.ts";
import { VERSION } from "../version.ts";
import type { Lookups, ScanCatalog } from "./catalog.ts";
import type { PlannedFile } from "./plan.ts";

/** A larger file is a dump, not a query. It is a gap, and is not loaded. */
export const MAX_FILE_MEGABYTES = 64;

export interface Reading {
  /** Of the settings and our version. */
  readonly fingerprint: string;
  readonly settings: FileSettings;
  readonly dialect: string;
  /** Set where the dialect was inferred. */
  readonly scores?: DialectScores | undefined;
  readonly lookups: Lookups;
  readonly routines: readonly RoutineSummary[];
  readonly includes: ResolvedScript["includes"];
  readonly statements: number;
  /** Statements that were not read in full. */
  readonly unread: number;
}

export type Input = StoredInput<Reading>;
export type FreshInput = Input & { readonly steps: readonly InputStep[] };

export interface Loaded extends FileText {
  readonly stamp: string;
  /** Why there is no text. */
  readonly problem?: string;
}

/** The change time cannot be set back, so an edit that keeps the size and the modified time still shows. */
export function stampOf(root: string, path: string): string {
  try {
    const { size, mtimeMs, ctimeMs } = statSync(resolve(root, path));
    return `${size}:${mtimeMs}:${ctimeMs}`;
  } catch {
    return "";
  }
}

/** A SQL file that cannot be read is a gap. A schema file that cannot would make the whole scan wrong. */
export function loadFile(root: string, { path, kind }: Pick<PlannedFile, "path" | "kind">): Loaded {
  const stamp = stampOf(root, path);
  const without = (problem: string): Loaded => ({ text: "", sha256: digest([problem, stamp]), stamp, problem });
  if (kind === "sql" && Number.parseInt(stamp, 10) > MAX_FILE_MEGABYTES * 2 ** 20)
    return without(`The file is over the limit of ${MAX_FILE_MEGABYTES} MB`);
  try {
    const file = readText(resolve(root, path), path);
    return file.text.slice(0, 4096).split("\0").length > 8
      ? without("The file is not UTF-8 text, nor UTF-16 with a byte-order mark")
      : { ...file, stamp };
  } catch (error) {
    if (kind === "schema" || !(error instanceof InputError)) throw error;
    return without(error.message.replace(/\.$/, ""));
  }
}

export function fingerprintOf(settings: FileSettings, dialect: string): string {
  return digest([VERSION, settings, dialect]);
}

export function readInput(
  file: Omit<PlannedFile, "group">,
  loaded: Loaded,
  choice: Pick<Reading, "dialect" | "scores">,
  catalog: ScanCatalog,
): FreshInput {
  const { path, kind, settings } = file;
  const { text, sha256, stamp, problem } = loaded;
  const input = (facts: InputFacts, steps: readonly InputStep[] = [], found: Partial<Reading> = {}): FreshInput => {
    const reading = {
      fingerprint: fingerprintOf(settings, choice.dialect),
      settings,
      ...choice,
      lookups: {},
      routines: [],
      includes: [],
      statements: 0,
      unread: 0,
      ...found,
    };
    return { path, kind, sha256, stamp, facts, steps, reading };
  };
  if (problem !== undefined) {
    const fix = "Correct that, or list the file under `exclude` in lineage.yaml.";
    return input({ ...NO_FACTS, gaps: [{ kind: "unparsed", message: problem, fix, line: 1, touches: [] }] }, [], {
      statements: 1,
      unread: 1,
    });
  }
  if (kind === "schema" && isColumnExport(path)) return input(schemaFacts(text, path, findDialect(choice.dialect)));
  const header = headerSettings(text);
  const recording = catalog.recording(path);
  const script = readScript(text, {
    ...settings,
    ...header,
    dialect: headerDialect(header.dialect ?? choice.dialect, path),
    catalog: recording,
  });
  const { facts, steps } = scriptFacts(script, path);
  const { statements, routines, includes } = script;
  const unread = statements.filter(({ gaps }) => gaps.some((gap) => isUnread(gap.kind))).length;
  return input(facts, steps, { lookups: recording.lookups, routines, includes, statements: statements.length, unread });
}

function headerDialect(name: string, path: string): Dialect {
  try {
    return findDialect(name);
  } catch (error) {
    throw new InputError(`${path}: ${(error as Error).message}`);
  }
}
