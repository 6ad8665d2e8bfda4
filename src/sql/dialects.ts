import { wordSet } from "../model/collections.ts";
import { InputError } from "../model/errors.ts";
import type { Dialect } from "./capabilities.ts";
import { standard } from "./standard-dialect.ts";

export type { Dialect };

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
  loosePaths: true,
  batches: true,
  slices: true,
  postfixFactorial: true,
  joinsAdjacentStrings: false,
  emptySelectLists: true,
  scriptTransforms: true,
  equalsAssigns: true,
  executeCalls: true,
  pseudoColumns: wordSet("sysdate systimestamp rownum rowid"),
};

const postgres: Dialect = {
  ...standard,
  name: "postgres",
  strictAliases: true,
  declareSections: true,
  dollarQuotes: true,
  nestedComments: true,
  customOperators: true,
  exactTables: true,
  maxNameBytes: 63,
  structPaths: false,
  wholeRows: true,
  datePartArgument: "none",
  slices: true,
  postfixFactorial: true,
  emptySelectLists: true,
  equalsAssigns: true,
  pseudoColumns: wordSet("user ctid xmin xmax cmin cmax tableoid"),
};

const redshift: Dialect = {
  ...standard,
  name: "redshift",
  intoMakesTables: true,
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
  batches: true,
  slices: true,
  emptySelectLists: true,
  listExclusions: true,
  equalsAssigns: true,
  pseudoColumns: wordSet("user sysdate current_user_id current_aws_account current_namespace $path $size"),
};

const snowflake: Dialect = {
  ...standard,
  name: "snowflake",
  temporariesInSchemas: true,
  pivotNames: "quoted",
  colonVariables: true,
  stagedColumns: true,
  declareSections: true,
  stages: true,
  backslashEscapes: true,
  dollarQuotes: true,
  slashComments: true,
  fold: "upper",
  exactTables: true,
  defaultSchema: "PUBLIC",
  trailingCommas: true,
  lateralAliases: true,
  structPaths: false,
  colonPaths: true,
  arrow: "lambda",
  implicitRecursion: true,
  tableLiterals: true,
  renamesIntoSession: true,
  expressionBodies: true,
  topLevelBlocks: true,
  bareVariables: true,
  pseudoColumns: wordSet(`metadata$action metadata$isupdate metadata$row_id metadata$filename
    metadata$file_row_number metadata$file_last_modified metadata$start_scan_time sqlcode sqlerrm sqlstate sqlrowcount`),
};

const bigquery: Dialect = {
  ...standard,
  name: "bigquery",
  implicitLateral: true,
  unpivotsValuesFirst: true,
  pivotNames: "measureFirst",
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
  rawStringsEscapeQuotes: true,
  bareVariables: true,
  pseudoColumns: wordSet("_partitiontime _partitiondate _table_suffix _file_name current_datetime"),
};

const tsql: Dialect = {
  ...standard,
  name: "tsql",
  strictAliases: true,
  unpivotsValuesFirst: true,
  intoMakesTables: true,
  targetsNameSources: true,
  methodCalls: "xml",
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
  batches: true,
  atSignInNames: true,
  staticMethods: true,
  joinsAdjacentStrings: false,
  executeCalls: true,
  pseudoColumns: wordSet("user $action $identity $rowguid identitycol rowguidcol"),
};

const mysql: Dialect = {
  ...standard,
  name: "mysql",
  temporariesInSchemas: true,
  createListsByName: true,
  doubleMinus: true,
  doubleQuotedStrings: true,
  backslashEscapes: true,
  hash: "comment",
  fold: "none",
  exactTables: true,
  stringAliases: true,
  structPaths: false,
  intoVariables: true,
  renamesIntoSession: true,
  setBodies: true,
  mysqlCommands: true,
  conditionalComments: true,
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
  batches: true,
  joinsAdjacentStrings: false,
  stringTableNames: true,
  pseudoColumns: wordSet("rowid oid _rowid_"),
};

const duckdb: Dialect = {
  ...standard,
  name: "duckdb",
  implicitLateral: true,
  methodCalls: true,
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
  slices: true,
  postfixFactorial: true,
  emptySelectLists: true,
  equalsAssigns: true,
  pseudoColumns: wordSet("rowid"),
};

const hive: Dialect = {
  ...standard,
  name: "hive",
  pivotNames: "valueAlone",
  doubleQuotedStrings: true,
  backslashEscapes: true,
  foldsQuoted: true,
  arrow: "lambda",
  scriptTransforms: true,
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
  strictAliases: true,
  dollarQuotes: true,
  foldsQuoted: true,
  arrow: "lambda",
  datePartArgument: "none",
  pseudoColumns: wordSet("current_path $path $bucket $partition $file_size $file_modified_time"),
};

const oracle: Dialect = {
  ...standard,
  name: "oracle",
  strictAliases: true,
  pivotNames: "quoted",
  declareSections: true,
  fold: "upper",
  exactTables: true,
  sqlPlus: true,
  datePartArgument: "none",
  implicitRecursion: true,
  intoVariables: true,
  databaseLinks: true,
  permanentGlobalTemporaries: true,
  plsql: true,
  topLevelBlocks: true,
  executeCalls: true,
  pseudoColumns: wordSet(`user uid sysdate systimestamp rownum rowid ora_rowscn dbtimezone sessiontimezone
    sqlcode sqlerrm inserting updating deleting`),
};

const clickhouse: Dialect = {
  ...standard,
  name: "clickhouse",
  aliasesAnywhere: true,
  bareTables: true,
  backslashEscapes: true,
  dollarQuotes: true,
  hash: "comment",
  slashComments: true,
  fold: "none",
  exactTables: true,
  trailingCommas: true,
  lateralAliases: true,
  arrow: "lambda",
  scalarCtes: true,
  finalModifier: true,
  bareUsingLists: true,
  semiJoinsShowBoth: true,
  commalessRows: true,
  lateColumnLists: true,
  partitionsAreTables: false,
  lambdaBodies: true,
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
