// Reading one file into an input, and remembering what the result depended on.

import { getOrAdd } from "../model/collections.ts";
import { isComplete } from "../model/dataset.ts";
import { digest } from "../model/digest.ts";
import { InputError } from "../model/errors.ts";
import { isUnread } from "../model/gap.ts";
import { type InputFacts, type InputStep, NO_FACTS } from "../model/input.ts";
import { withoutRollback } from "../model/migrations.ts";
import type { ResolvedScript, RoutineSummary } from "../resolve/lineage.ts";
import { datasetRef, splitName } from "../resolve/names.ts";
import { isColumnExport, schemaFacts } from "../sources/catalog/schema-file.ts";
import { scriptFacts } from "../sources/files/facts.ts";
import { readScript } from "../sources/files/script.ts";
import { type FileSettings, headerSettings } from "../sources/files/settings.ts";
import type { JobScript } from "../sources/history/job.ts";
import { type Dialect, findDialect } from "../sql/dialects.ts";
import type { DialectScores } from "../sql/infer-dialect.ts";
import { packStep } from "../store/edge-rows.ts";
import type { AddedInput, StoredInput } from "../store/writer.ts";
import { redact } from "../text/secrets/redact.ts";
import { VERSION } from "../version.ts";
import type { Lookups, ScanCatalog } from "./catalog.ts";
import type { DbtReading } from "./dbt-reader.ts";
import type { Loaded } from "./load-file.ts";
import type { PlannedFile } from "./plan.ts";

export interface Reading {
  /** Of the settings and our version. The settings themselves are not kept, since `vars` may hold credentials. */
  readonly fingerprint: string;
  readonly dialect: string;
  /** Set where a header comment overrules `dialect`. */
  readonly headerDialect?: string | undefined;
  /** Set where the dialect was inferred. */
  readonly scores?: DialectScores | undefined;
  /** It holds a migration's rollback, which was left out. */
  readonly rollback?: true | undefined;
  readonly lookups: Lookups;
  readonly routines: readonly RoutineSummary[];
  readonly includes: ResolvedScript["includes"];
  readonly statements: number;
  /** Statements that were not read in full. */
  readonly unread: number;
  /** For a job of the logs, which has no file to read again. */
  readonly script?: JobScript;
  readonly dbt?: DbtReading;
}

export type Input = StoredInput<Reading>;
export type FreshInput = Input & { readonly steps: readonly InputStep[] };

export type PackedInput = AddedInput<Reading>;

/** Done at once, so that the edges of a large scan do not pile up as objects. */
export function packed(input: FreshInput): PackedInput {
  return { ...input, steps: input.steps.map(packStep) };
}

/** Most files share their settings with many others. */
const fingerprints = new WeakMap<FileSettings, Map<string, string>>();

export function fingerprintOf(settings: FileSettings, dialect: string): string {
  const byDialect = getOrAdd(fingerprints, settings, () => new Map<string, string>());
  return getOrAdd(byDialect, dialect, () => digest([VERSION, settings, dialect]));
}

export function readInput(
  file: PlannedFile,
  loaded: Loaded,
  choice: Pick<Reading, "dialect" | "scores">,
  catalog: ScanCatalog,
): FreshInput {
  const { path, kind, settings } = file;
  const { text, sha256, stamp, problem } = loaded;
  const input = (facts: InputFacts, steps: readonly InputStep[] = [], found: Partial<Reading> = {}): FreshInput => {
    const reading = {
      fingerprint: fingerprintOf(settings, choice.dialect),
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
  const dialect = headerDialect(header.dialect ?? choice.dialect, path);
  const forward = withoutRollback(path, text);
  const script = readScript(forward, { ...settings, ...header, dialect, catalog: recording, details: true });
  const target = header.target ?? settings.target;
  const created = new Set<string>();
  for (const event of script.statements.flatMap(({ events }) => events))
    if (event.kind === "create" && isComplete(event.columns))
      created.add(script.datasets.get(event.dataset)?.key ?? "");
  const { facts, steps } = scriptFacts(script, path, {
    target: target ? datasetRef(splitName(target, dialect), dialect) : undefined,
    isDefined: ({ key }) => isComplete(recording.given.get(key) ?? []) || created.has(key),
  });
  const { statements, routines, includes } = script;
  return input(facts, steps, {
    headerDialect: header.dialect && dialect.name,
    rollback: forward.length < text.length || undefined,
    lookups: recording.lookups,
    routines,
    includes: includes.map((include) => ({ ...include, path: redact(include.path) })),
    statements: statements.length,
    unread: statements.filter(({ gaps }) => gaps.some((gap) => isUnread(gap.kind))).length,
  });
}

function headerDialect(name: string, path: string): Dialect {
  try {
    return findDialect(name);
  } catch (error) {
    throw new InputError(`${path}: ${(error as Error).message}`);
  }
}
