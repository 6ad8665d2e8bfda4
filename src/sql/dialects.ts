import { wordSet } from "../model/collections.ts";
import { InputError } from "../model/errors.ts";

/** What a dialect can do. The grammar accepts every dialect's syntax, so a flag exists only where two disagree. */
export interface Dialect {
  readonly name: string;

  /** `"x"` is a string and not a name. */
  readonly doubleQuotedStrings: boolean;
  /** `[x]` is a name. Under `guess`, only where it cannot be a subscript. */
  readonly bracketNames: boolean | "guess";
  /** `'it\'s'` */
  readonly backslashEscapes: boolean;
  /** `'''text'''` */
  readonly tripleQuotes: boolean;
  /** `$tag$ text $tag$` */
  readonly dollarQuotes: boolean;
  /** What a `#` starts: `# note`, `#temp` or `a # b`. */
  readonly hash: "comment" | "name" | "operator";
  /** `// note` */
  readonly slashComments: boolean;
  readonly nestedComments: boolean;
  /** Any run of punctuation may be an operator: `a <@ b`, `a ?| b`. */
  readonly customOperators: boolean;

  /** The case that an unquoted name takes. */
  readonly fold: "lower" | "upper" | "none";
  /** A quoted name is folded too. */
  readonly foldsQuoted: boolean;
  /** After folding, `t` and `T` are two tables. */
  readonly exactTables: boolean;
  readonly exactColumns: boolean;
  /** Longer names are cut. */
  readonly maxNameBytes: number;
  /** `` `project.dataset.t` `` is three parts, and `my-project.dataset.t` needs no quotes. */
  readonly pathNames: boolean;
  /** `events_20260101` and `events_*` are one table. */
  readonly dateShards: boolean;
  /** Set where `USE x` picks a database: the schema that a bare name then means. */
  readonly defaultSchema: string | null;

  /** A statement may follow another with nothing between, as in T-SQL. */
  readonly optionalSemicolons: boolean;
  /** A line that starts with CREATE, INSERT or the like may start a statement, semicolon or not. */
  readonly lenientSemicolons: boolean;
  /** One DECLARE covers every variable up to BEGIN. */
  readonly declareSections: boolean;
  /** `@x` in FROM is a stage of files, and not a table variable. */
  readonly stages: boolean;
  /** `x IN t` reads table `t`, and `CREATE TABLE u AS t` copies its columns. */
  readonly bareTables: boolean;
  /** `CONVERT(type, value)` */
  readonly convertsTypeFirst: boolean;
  /** SQL*Plus scripts: a line holding only `/` ends a statement, and PROMPT or SPOOL end with their line. */
  readonly sqlPlus: boolean;
  /** `SELECT total = a + b` names a column. */
  readonly equalsAliases: boolean;
  /** `SELECT a 'total'` names a column. */
  readonly stringAliases: boolean;
  /** A quoted word that is no column is a string, as SQLite has it. */
  readonly quotedFallsBackToString: boolean;
  /** `SELECT a, FROM t` */
  readonly trailingCommas: boolean;
  /** `SELECT a * 2 AS gross, gross + 1`: a select item or WHERE may use an alias. */
  readonly lateralAliases: boolean;
  /** `a.b` may be field `b` of column `a`. */
  readonly structPaths: boolean;
  /** `a:b` is field `b` of column `a`. */
  readonly colonPaths: boolean;
  /** `FROM t, t.items` ranges over a column. */
  readonly unnestsPaths: boolean;
  /** A table's alias is a value: `to_json(t)`. Under `first` it wins over a column of that name. */
  readonly wholeRows: boolean | "first";
  /** What `x -> y` is among a function's arguments. */
  readonly arrow: "json" | "lambda" | "either";
  /** Where DATE_TRUNC and its kin take a bare word such as `month`. */
  readonly datePartArgument: "first" | "last" | "either" | "none";
  /** A CTE may name itself without RECURSIVE. */
  readonly implicitRecursion: boolean;
  /** After JOIN … USING, `*` starts with the shared columns. */
  readonly usingColumnsFirst: boolean;
  /** `SELECT … INTO x` fills a variable even outside a routine. */
  readonly intoVariables: boolean;
  /** Words, in lower case, that look like columns and are in no table's list. */
  readonly pseudoColumns: ReadonlySet<string>;
}

const standard: Dialect = {
  name: "standard",
  doubleQuotedStrings: false,
  bracketNames: false,
  backslashEscapes: false,
  tripleQuotes: false,
  dollarQuotes: false,
  hash: "operator",
  slashComments: false,
  nestedComments: false,
  customOperators: false,
  fold: "lower",
  foldsQuoted: false,
  exactTables: false,
  exactColumns: false,
  maxNameBytes: Number.POSITIVE_INFINITY,
  pathNames: false,
  dateShards: false,
  defaultSchema: null,
  optionalSemicolons: false,
  lenientSemicolons: false,
  declareSections: false,
  stages: false,
  bareTables: false,
  convertsTypeFirst: false,
  sqlPlus: false,
  equalsAliases: false,
  stringAliases: false,
  quotedFallsBackToString: false,
  trailingCommas: false,
  lateralAliases: false,
  structPaths: true,
  colonPaths: false,
  unnestsPaths: false,
  wholeRows: false,
  arrow: "json",
  datePartArgument: "first",
  implicitRecursion: false,
  usingColumnsFirst: true,
  intoVariables: false,
  pseudoColumns: new Set(),
};

const ansi: Dialect = {
  ...standard,
  name: "ansi",
  lenientSemicolons: true,
  bracketNames: "guess",
  dollarQuotes: true,
  hash: "name",
  customOperators: true,
  stringAliases: true,
  trailingCommas: true,
  colonPaths: true,
  unnestsPaths: true,
  wholeRows: true,
  arrow: "either",
  datePartArgument: "either",
  implicitRecursion: true,
  pseudoColumns: wordSet("sysdate systimestamp rownum rowid"),
};

const postgres: Dialect = {
  ...standard,
  name: "postgres",
  declareSections: true,
  dollarQuotes: true,
  nestedComments: true,
  customOperators: true,
  exactTables: true,
  exactColumns: true,
  maxNameBytes: 63,
  structPaths: false,
  wholeRows: true,
  datePartArgument: "none",
  pseudoColumns: wordSet("user ctid xmin xmax cmin cmax tableoid"),
};

const redshift: Dialect = {
  ...standard,
  name: "redshift",
  bracketNames: "guess",
  declareSections: true,
  convertsTypeFirst: true,
  backslashEscapes: true,
  dollarQuotes: true,
  hash: "name",
  nestedComments: true,
  customOperators: true,
  foldsQuoted: true,
  maxNameBytes: 127,
  lateralAliases: true,
  unnestsPaths: true,
  pseudoColumns: wordSet("user sysdate current_user_id current_aws_account current_namespace $path $size"),
};

const snowflake: Dialect = {
  ...standard,
  name: "snowflake",
  declareSections: true,
  stages: true,
  backslashEscapes: true,
  dollarQuotes: true,
  slashComments: true,
  fold: "upper",
  exactTables: true,
  exactColumns: true,
  defaultSchema: "PUBLIC",
  trailingCommas: true,
  lateralAliases: true,
  structPaths: false,
  colonPaths: true,
  arrow: "lambda",
  implicitRecursion: true,
  pseudoColumns: wordSet(`metadata$action metadata$isupdate metadata$row_id metadata$filename
    metadata$file_row_number metadata$file_last_modified metadata$start_scan_time sqlcode sqlerrm sqlstate sqlrowcount`),
};

const bigquery: Dialect = {
  ...standard,
  name: "bigquery",
  doubleQuotedStrings: true,
  backslashEscapes: true,
  tripleQuotes: true,
  hash: "comment",
  fold: "none",
  exactTables: true,
  pathNames: true,
  dateShards: true,
  trailingCommas: true,
  unnestsPaths: true,
  wholeRows: "first",
  arrow: "lambda",
  datePartArgument: "last",
  pseudoColumns: wordSet("_partitiontime _partitiondate _table_suffix _file_name current_datetime"),
};

const tsql: Dialect = {
  ...standard,
  name: "tsql",
  convertsTypeFirst: true,
  bracketNames: true,
  hash: "name",
  nestedComments: true,
  fold: "none",
  defaultSchema: "dbo",
  optionalSemicolons: true,
  equalsAliases: true,
  stringAliases: true,
  implicitRecursion: true,
  pseudoColumns: wordSet("user $action $identity $rowguid identitycol rowguidcol"),
};

const mysql: Dialect = {
  ...standard,
  name: "mysql",
  doubleQuotedStrings: true,
  backslashEscapes: true,
  hash: "comment",
  fold: "none",
  exactTables: true,
  stringAliases: true,
  structPaths: false,
  intoVariables: true,
  pseudoColumns: wordSet("utc_date utc_time utc_timestamp _rowid"),
};

const sqlite: Dialect = {
  ...standard,
  name: "sqlite",
  bareTables: true,
  bracketNames: true,
  fold: "none",
  stringAliases: true,
  quotedFallsBackToString: true,
  structPaths: false,
  datePartArgument: "none",
  implicitRecursion: true,
  usingColumnsFirst: false,
  pseudoColumns: wordSet("rowid oid _rowid_"),
};

const duckdb: Dialect = {
  ...standard,
  name: "duckdb",
  dollarQuotes: true,
  nestedComments: true,
  customOperators: true,
  fold: "none",
  trailingCommas: true,
  lateralAliases: true,
  wholeRows: true,
  arrow: "either",
  datePartArgument: "none",
  usingColumnsFirst: false,
  pseudoColumns: wordSet("rowid"),
};

const hive: Dialect = {
  ...standard,
  name: "hive",
  doubleQuotedStrings: true,
  backslashEscapes: true,
  foldsQuoted: true,
  arrow: "lambda",
  pseudoColumns: wordSet("input__file__name block__offset__inside__file grouping__id"),
};

const spark: Dialect = {
  ...hive,
  name: "spark",
  dollarQuotes: true,
  nestedComments: true,
  fold: "none",
  lateralAliases: true,
  colonPaths: true,
  pseudoColumns: wordSet("_metadata grouping__id"),
};

const trino: Dialect = {
  ...standard,
  name: "trino",
  dollarQuotes: true,
  foldsQuoted: true,
  arrow: "lambda",
  datePartArgument: "none",
  pseudoColumns: wordSet("current_path $path $bucket $partition $file_size $file_modified_time"),
};

const oracle: Dialect = {
  ...standard,
  name: "oracle",
  declareSections: true,
  fold: "upper",
  exactTables: true,
  exactColumns: true,
  sqlPlus: true,
  datePartArgument: "none",
  implicitRecursion: true,
  intoVariables: true,
  pseudoColumns: wordSet(`user uid sysdate systimestamp rownum rowid ora_rowscn dbtimezone sessiontimezone
    sqlcode sqlerrm inserting updating deleting`),
};

const clickhouse: Dialect = {
  ...standard,
  name: "clickhouse",
  bareTables: true,
  backslashEscapes: true,
  dollarQuotes: true,
  hash: "comment",
  slashComments: true,
  fold: "none",
  exactTables: true,
  exactColumns: true,
  trailingCommas: true,
  lateralAliases: true,
  arrow: "lambda",
  pseudoColumns: wordSet("_part _partition_id _table _path _file _shard_num _sample_factor inf nan"),
};

const OTHER_NAMES: readonly (readonly [Dialect, string])[] = [
  [ansi, "generic standard sql"],
  [postgres, "postgresql pg psql pgsql plpgsql greenplum cockroachdb timescaledb"],
  [redshift, ""],
  [snowflake, ""],
  [bigquery, "bq googlesql"],
  [tsql, "mssql sqlserver transactsql synapse fabric azuresql"],
  [mysql, "mariadb"],
  [sqlite, "sqlite3"],
  [duckdb, "motherduck"],
  [spark, "sparksql databricks"],
  [hive, "hiveql hql impala"],
  [trino, "presto athena starburst"],
  [oracle, "plsql"],
  [clickhouse, ""],
];

export const DIALECT_NAMES: readonly string[] = OTHER_NAMES.map(([dialect]) => dialect.name);

const BY_NAME = new Map(
  OTHER_NAMES.flatMap(([dialect, others]) => [...wordSet(`${dialect.name} ${others}`)].map((name) => [name, dialect])),
);

/** Takes a dialect's usual names in any spelling: `T-SQL`, `SQL Server`, `PostgreSQL`. */
export function findDialect(name = "ansi"): Dialect {
  const dialect = BY_NAME.get(name) ?? BY_NAME.get(name.toLowerCase().replace(/[^a-z0-9]/g, ""));
  if (!dialect) throw new InputError(`Unknown dialect "${name}". Use one of: ${DIALECT_NAMES.join(", ")}.`);
  return dialect;
}
