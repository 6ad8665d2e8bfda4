import type { ColumnList, DatasetRef } from "../model/dataset.ts";
import type { GapText } from "../model/gap.ts";
import { SuffixIndex } from "../model/names.ts";
import type { Catalog, Edge, ResolvedStatement } from "../resolve/resolved.ts";
import { readTemplate } from "../sources/script/read-template.ts";
import { findDialect } from "../sql/dialects.ts";

export interface AnalyzeOptions {
  /** `ansi` by default, which accepts the most. */
  readonly dialect?: string | undefined;
  /** Each table's columns, in order. */
  readonly schema?: Readonly<Record<string, readonly string[]>> | undefined;
  /** Values for Jinja and other placeholders. */
  readonly vars?: Readonly<Record<string, unknown>> | undefined;
}

export interface StatementLineage {
  readonly line: number;
  /** Tables and views. */
  readonly reads: readonly string[];
  readonly writes: readonly string[];
  /** Files and stages that it loads from. */
  readonly imports: readonly string[];
  /** Files and stages that it unloads to. Edges into them have a null dataset. */
  readonly exports: readonly string[];
  readonly edges: readonly Edge[];
  readonly gaps: readonly GapText[];
}

/** The lineage of each statement in `sql`, one hop each. Bad SQL becomes a gap: only an unknown dialect throws. */
export function analyze(sql: string, options: AnalyzeOptions = {}): { statements: StatementLineage[] } {
  const script = readTemplate(
    { text: sql, dialect: findDialect(options.dialect) },
    {
      catalog: schemaCatalog(options.schema ?? {}),
      vars: options.vars,
    },
  );
  const files = new Set<string | null>();
  for (const { name, kind } of script.datasets.values()) if (kind === "file") files.add(name);
  return { statements: script.statements.map((statement) => published(statement, files)) };
}

function published(
  { line, reads, writes, edges, gaps }: ResolvedStatement,
  files: ReadonlySet<string | null>,
): StatementLineage {
  const shown = gaps
    .filter(({ onlyIfTouching, touches }) => !onlyIfTouching || touches.length > 0)
    .map(({ kind, message, fix, line, excerpt }) => ({ kind, message, fix, line, excerpt }));
  if (files.size === 0) return { line, reads, writes, imports: [], exports: [], edges, gaps: shown };
  return {
    line,
    reads: reads.filter((name) => !files.has(name)),
    writes: writes.filter((name) => !files.has(name)),
    imports: reads.filter((name) => files.has(name)),
    exports: writes.filter((name) => files.has(name)),
    edges: edges
      .filter(({ from }) => !files.has(from.dataset))
      .map((edge) => (files.has(edge.to.dataset) ? { ...edge, to: { ...edge.to, dataset: null } } : edge)),
    gaps: shown,
  };
}

/** A name finds the entry spelled the same or, in any case, the one that is a fuller or shorter form of it. */
function schemaCatalog(schema: NonNullable<AnalyzeOptions["schema"]>): Catalog {
  let index: SuffixIndex<ColumnList> | undefined;
  const columns = ({ name }: DatasetRef): ColumnList | undefined => {
    if (Object.hasOwn(schema, name)) return schema[name];
    index ??= new SuffixIndex(Object.entries(schema).map(([table, list]) => [table.toLowerCase(), list]));
    return index.only(name.toLowerCase());
  };
  return { columns, exists: (table) => columns(table) !== undefined, routine: () => undefined };
}
