// Reading one SQL file, as its settings and its header comment say.

import { InputError } from "../../model/errors.ts";
import { NO_FACTS } from "../../model/input.ts";
import { withoutRollback } from "../../model/migrations.ts";
import type { ConfiguredFile, LoadedFile } from "../../project/scanned-project.ts";
import { headerSettings } from "../../project/settings.ts";
import type { Catalog } from "../../resolve/resolved.ts";
import { type Dialect, findDialect } from "../../sql/dialects.ts";
import type { DialectScores } from "../../sql/infer-dialect.ts";
import { readScriptInput } from "../script/script-input.ts";
import type { Reading } from "../source.ts";

export interface SqlFileMemo {
  /** Kept so that a folder's dialect can be inferred again without loading its files. */
  readonly scores?: DialectScores | undefined;
  readonly hasRollback?: true | undefined;
}

export function readSqlFile(
  { path, settings }: ConfiguredFile,
  { text, sha256, problem }: LoadedFile,
  chosen: { readonly dialect: string; readonly scores: DialectScores | undefined },
  catalog: Catalog,
): Reading<SqlFileMemo> {
  const { scores } = chosen;
  if (problem !== undefined) {
    const fix = "Correct that, or list the file under `exclude` in lineage.yaml.";
    const gap = { kind: "unparsed", cause: { type: "unreadable-file" }, message: problem, fix, touches: [] } as const;
    const counts = { statements: 1, unread: 1, isDialectInferred: scores !== undefined };
    return {
      facts: { ...NO_FACTS, gaps: [gap] },
      steps: [],
      sha256,
      dialect: chosen.dialect,
      counts,
      memo: { scores },
    };
  }
  const header = headerSettings(text);
  const forward = withoutRollback(path, text);
  const dialect = dialectNamed(header.dialect ?? chosen.dialect, path);
  const options = { ...settings, ...header };
  const reading = readScriptInput(path, { text: forward, dialect, scope: options.defaults }, catalog, options);
  return {
    ...reading,
    sha256,
    counts: { ...reading.counts, isDialectInferred: scores !== undefined && header.dialect === undefined },
    memo: { scores, hasRollback: forward.length < text.length || undefined },
  };
}

function dialectNamed(name: string, path: string): Dialect {
  try {
    return findDialect(name);
  } catch (error) {
    throw new InputError(`${path}: ${(error as Error).message}`);
  }
}
