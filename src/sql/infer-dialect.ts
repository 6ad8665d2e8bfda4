// Telling a dialect by the things that only it, or it and a few others, can say.

import { getOrAdd } from "../model/collections.ts";
import { dialectInPath, enclosing, folderOf } from "../model/folders.ts";

/** For each dialect, how many of its signs a text shows. */
export type DialectScores = Readonly<Record<string, number>>;

const SAMPLE_LENGTH = 12_000;

const SIGNS: Readonly<Record<string, readonly string[]>> = {
  postgres: [
    String.raw`^\\[a-z]+\b`,
    String.raw`\blanguage\s+'?plpgsql`,
    String.raw`\b(?:bigserial|serial|jsonb|bytea|timestamptz|regclass)\b`,
    String.raw`\b(?:search_path|pg_catalog|generate_series|distinct\s+on|on\s+conflict)\b`,
    String.raw`\bcopy\s[^;]{1,300}\b(?:stdin|stdout|csv\s+header)\b`,
    String.raw`::\s?(?:text|numeric|double precision|interval)\b`,
  ],
  redshift: [
    String.raw`\b(?:distkey|sortkey|diststyle|iam_role)\b`,
    String.raw`\bunload\s*\(\s*'`,
    String.raw`\bno\s+schema\s+binding\b`,
  ],
  snowflake: [
    String.raw`\bflatten\s*\(\s*input\b`,
    String.raw`\b(?:timestamp_ntz|timestamp_ltz|object_construct|zeroifnull|file_format|target_lag)\b`,
    String.raw`\biff\s*\(`,
    String.raw`\b(?:transient\s+table|use\s+warehouse|copy\s+grants|secure\s+view)\b`,
    String.raw`\w:[\w.]+::\w`,
    String.raw`\bcopy\s+into\s+(?:@|\S+\s+from\s+@)`,
  ],
  bigquery: [
    "`[\\w-]+\\.[\\w*-]+(?:\\.[\\w*-]+)?`",
    String.raw`\b(?:int64|float64|safe_cast|safe_divide|safe_offset|_table_suffix|_partitiontime)\b`,
    String.raw`\b(?:datetime|timestamp)_(?:diff|trunc|sub)\s*\(`,
    String.raw`\*\s+except\s*\(`,
    String.raw`\b(?:struct|array)<\w+\s`,
  ],
  tsql: [
    String.raw`^go\s*$`,
    String.raw`\[\w[\w ]*\]\.\[?\w`,
    String.raw`\b(?:nvarchar|nolock|nocount|datetime2|uniqueidentifier|sp_executesql)\b`,
    String.raw`\bdbo\.`,
    String.raw`\bdeclare\s+@`,
    String.raw`\b(?:cross|outer)\s+apply\b`,
    String.raw`\b(?:into|table)\s+#\w`,
  ],
  mysql: [
    String.raw`\bengine\s*=\s*(?:innodb|myisam)`,
    String.raw`\b(?:auto_increment|utf8mb4|straight_join|mediumtext|longtext)\b`,
    String.raw`^delimiter\s`,
    String.raw`\bon\s+duplicate\s+key\b`,
    String.raw`\b(?:local\s+infile|into\s+outfile)\b`,
  ],
  sqlite: [
    String.raw`^\.(?:mode|import|headers|read|output)\b`,
    String.raw`\bkey\s+autoincrement\b|\bwithout\s+rowid\b|\bjulianday\s*\(`,
    String.raw`^pragma\s+\w+\s*=`,
  ],
  duckdb: [
    String.raw`\bread_(?:csv|parquet|json)(?:_auto)?\s*\(`,
    String.raw`\b(?:list_transform|list_aggregate|struct_pack|hugeint)\b`,
    String.raw`\bfrom\s+'[^']+\.(?:csv|parquet)'`,
  ],
  spark: [
    String.raw`\busing\s+(?:delta|parquet|iceberg)\b`,
    String.raw`\b(?:zorder|cache\s+table|streaming\s+table)\b`,
    String.raw`\bset\s+spark\.`,
    String.raw`\blateral\s+view\b|\binsert\s+overwrite\s+table\b`,
  ],
  hive: [String.raw`\b(?:stored\s+as|row\s+format)\b`, String.raw`\bset\s+hive|\{hive(?:conf|var):`],
  trino: [
    String.raw`\b(?:external_location|approx_distinct|json_extract_scalar|date_parse)\b`,
    String.raw`\bwith\s*\(\s*format\s*=\s*'`,
  ],
  oracle: [
    String.raw`\b(?:varchar2|pls_integer|dbms_\w+|rownum)\b`,
    String.raw`\bfrom\s+dual\b`,
    String.raw`^/\s*$`,
    String.raw`\(\+\)`,
    String.raw`\bpackage\s+body\b`,
  ],
  clickhouse: [
    String.raw`\b\w{0,24}mergetree\b`,
    String.raw`\b(?:lowcardinality|tostartof\w+|toyyyymm|uniqexact|todate)\s*\(`,
    String.raw`\b(?:array\s+join|prewhere)\b`,
  ],
};

const COMMENT = /--.*|\/\*[\s\S]*?(?:\*\/|$)/g;
const ALL_SIGNS = Object.entries(SIGNS).flatMap(([dialect, signs]) =>
  signs.map((sign) => ({ dialect, pattern: new RegExp(sign, "m") })),
);

export function scoreDialects(text: string): DialectScores {
  const sample = text.slice(0, SAMPLE_LENGTH).replace(COMMENT, " ").toLowerCase();
  const scores: Record<string, number> = {};
  for (const { dialect, pattern } of ALL_SIGNS) if (pattern.test(sample)) scores[dialect] = (scores[dialect] ?? 0) + 1;
  return scores;
}

/** The dialect with the most signs over all the files, or `ansi` where there are none. */
export function likeliestDialect(files: Iterable<DialectScores>): string {
  const totals = new Map(Object.keys(SIGNS).map((dialect) => [dialect, 0]));
  for (const scores of files) {
    for (const [dialect, score] of Object.entries(scores)) totals.set(dialect, (totals.get(dialect) ?? 0) + score);
  }
  return [...totals].reduce((best, entry) => (entry[1] > best[1] ? entry : best), ["ansi", 0])[0];
}

/**
 * The dialect of each file, by its path. A folder or a file goes with what is around it unless it clearly speaks something
 * else.
 */
export function inferDialects(files: ReadonlyMap<string, DialectScores>): Map<string, string> {
  const totals = new Map<string, Record<string, number>>();
  for (const [path, scores] of files) {
    for (const place of enclosing(path)) {
      const total = getOrAdd(totals, place, (): Record<string, number> => ({}));
      for (const [dialect, score] of Object.entries(scores)) total[dialect] = (total[dialect] ?? 0) + score;
    }
  }
  const common = likeliestDialect(files.values());
  const scoreAt = (place: string, dialect: string): number => totals.get(place)?.[dialect] ?? 0;
  const namedBy = (place: string): string | undefined => dialectInPath(place.slice(place.lastIndexOf("/") + 1));
  // `staging/mysql` may say only where the data came from. Names count once the SQL bears one of them out.
  const trustsNames =
    common === "ansi" ||
    [...totals.keys()].some((place) => scoreAt(place, namedBy(place) ?? common) > scoreAt(place, common));
  const chosen = new Map([[".", common]]);
  const dialectAt = (place: string): string =>
    getOrAdd(chosen, place, () => {
      const around = dialectAt(folderOf(place));
      // A file's name, as in `load_from_mysql.sql`, gives way to its SQL and to a folder's name.
      const named = namedBy(place);
      const isOverruled = (dialect: string): boolean =>
        files.has(place) &&
        (dialectInPath(folderOf(place)) !== undefined || scoreAt(place, dialect) < scoreAt(place, around));
      if (named && trustsNames && !isOverruled(named)) return named;
      const own = likeliestDialect([totals.get(place) ?? {}]);
      const isNamedAbove = trustsNames && !files.has(place) && dialectInPath(place) !== undefined;
      // Among several dialects, one sign is enough for a folder that has none of the dialect around it.
      const margin = trustsNames && !files.has(place) ? 1 : 2;
      return !isNamedAbove && scoreAt(place, own) >= 2 * scoreAt(place, around) + margin ? own : around;
    });
  return new Map([...files.keys()].map((path) => [path, dialectAt(path)]));
}
