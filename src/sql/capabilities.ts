/** What a dialect can do. The grammar accepts every dialect's syntax, so a flag exists only where two disagree. */
export type Dialect = Readonly<typeof standard>;

/** Every flag, with the value that a dialect has unless it lists another. */
export const standard = {
  name: "standard",

  /** `"x"` is a string and not a name. */
  doubleQuotedStrings: false,
  /** `"x"` is read as a name, but may be a string: `SET pw = "x"` in SQLite, or in T-SQL with QUOTED_IDENTIFIER off. */
  doubleQuotedValues: false,
  /** `$5.00` is a number. */
  moneyLiterals: false,
  /** `[x]` is a name. Under `guess`, only where it cannot be a subscript. */
  bracketNames: false as boolean | "guess",
  /** `'it\'s'` */
  backslashEscapes: false,
  /** `'''text'''` */
  tripleQuotes: false,
  /** `$tag$ text $tag$` */
  dollarQuotes: false,
  /** What a `#` starts: `# note`, `#temp` or `a # b`. */
  hash: "operator" as "comment" | "name" | "operator",
  /** `a#b` is one name, although no name starts with `#`. */
  hashInNames: false,
  /** `// note` */
  slashComments: false,
  nestedComments: false,
  /** Any run of punctuation may be an operator: `a <@ b`, `a ?| b`. */
  customOperators: false,

  /** The case that an unquoted name takes. */
  fold: "lower" as "lower" | "upper" | "none",
  /** A quoted name is folded too. */
  foldsQuoted: false,
  /** After folding, `t` and `T` are two tables. */
  exactTables: false,

  /** Longer names are cut. */
  maxNameBytes: Number.POSITIVE_INFINITY,
  /** `` `project.dataset.t` `` is three parts, and `my-project.dataset.t` needs no quotes. */
  pathNames: false,
  /** `FROM ..t` leaves out the leading parts of a name. */
  omitsLeadingParts: false,
  /** `events_20260101` and `events_*` are one table. */
  dateShards: false,
  /** Set where `USE x` picks a database: the schema that a bare name then means. */
  defaultSchema: null as string | null,

  /** A statement may follow another with nothing between, as in T-SQL. */
  optionalSemicolons: false,
  /** A line that starts with CREATE, INSERT or the like may start a statement, semicolon or not. */
  lenientSemicolons: false,
  /** One DECLARE covers every variable up to BEGIN. */
  declareSections: false,
  /** `@x` in FROM is a stage of files, and not a table variable. */
  stages: false,
  /** `x IN t` reads table `t`, and `CREATE TABLE u AS t` copies its columns. */
  bareTables: false,
  /** `CONVERT(type, value)` */
  convertsTypeFirst: false,
  /** `IDENTITY(int, 1, 1)` starts with a type. */
  typedIdentity: false,
  /** SQL*Plus scripts: a line holding only `/` ends a statement, and PROMPT or SPOOL end with their line. */
  sqlPlus: false,
  /** `SELECT total = a + b` names a column. */
  equalsAliases: false,
  /** `SELECT @a = x` and `UPDATE t SET @a = c = x` set a variable, and the SELECT returns no rows. */
  equalsSetsVariables: false,
  /** `SELECT a 'total'` names a column. */
  stringAliases: false,
  /** Any type's name may stand before a string, even one that we do not know: `uint256 '0'`. */
  anyTypedLiteral: false,
  /** A quoted word that is no column is a string, as SQLite has it. */
  quotedFallsBackToString: false,
  /** `SELECT a, FROM t` */
  trailingCommas: false,
  /** `SELECT f(a),` may end a statement. */
  finalCommas: false,
  /** `SELECT a * 2 AS gross, gross + 1`: a select item or WHERE may use an alias. */
  lateralAliases: false,
  /** `a.b` may be field `b` of column `a`. */
  structPaths: true,
  /** `a:b` is field `b` of column `a`. */
  colonPaths: false,
  /** `FROM t, t.items` ranges over a column. */
  unnestsPaths: false,
  /** `FROM t, payload.items` ranges over a column with no table before it. */
  unnestsBarePaths: false,
  /** A table's alias is a value: `to_json(t)`. Under `first` it wins over a column of that name. */
  wholeRows: false as boolean | "first",
  /** What `x -> y` is among a function's arguments. */
  arrow: "json" as "json" | "lambda" | "either",
  /** Where DATE_TRUNC and its kin take a bare word such as `month`. */
  datePartArgument: "first" as "first" | "last" | "either" | "none",
  /** A CTE may name itself without RECURSIVE. */
  implicitRecursion: false,
  /** After JOIN … USING, `*` starts with the shared columns. */
  usingColumnsFirst: true,
  /** `SELECT … INTO x` fills a variable even outside a routine. */
  intoVariables: false,

  /** A dashed or backticked path is read as BigQuery would read it, although other names are not. */
  loosePaths: false,
  /** A line holding only `GO` ends a batch. */
  batches: false,
  /** `a@b` is one name. */
  atSignInNames: false,
  /** A backslash keeps a quote from ending even a raw string: `r'it\'s'`. */
  rawStringsEscapeQuotes: false,
  /** `t@remote` is a table in another database. */
  databaseLinks: false,
  /** `geography::Point(1, 2)` is a call and not a cast. */
  staticMethods: false,
  /** `a[i:j]` is a slice, even where `i:j` could be a path. */
  slices: false,
  /** `a.lower()` calls a function on column `a`. Under `xml`, only the methods of XML and spatial types do. */
  methodCalls: false as boolean | "xml",
  /** `5--1` is a subtraction and starts no comment. */
  doubleMinus: false,
  /** `5!` */
  postfixFactorial: false,
  /** `'a' 'b'` is one string, and not a string with an alias. */
  joinsAdjacentStrings: true,
  /** `SELECT FROM t` */
  emptySelectLists: false,
  /** `SELECT *, a EXCLUDE b`: EXCLUDE may follow the whole select list. */
  listExclusions: false,
  /** `SELECT TRANSFORM (a) USING 'script'` */
  scriptTransforms: false,
  /** `WITH 1 AS one SELECT one` */
  scalarCtes: false,
  /** `FROM t FINAL` has no alias. */
  finalModifier: false,
  /** `JOIN u USING a, b` */
  bareUsingLists: false,
  /** A semi join shows its right side's columns too. */
  semiJoinsShowBoth: false,
  /** `t PARTITION BY (a) RIGHT JOIN u` */
  partitionedJoins: false,
  /** `VALUES (1) (2)` */
  commalessRows: false,
  /** `FROM 't'` names a table and not a file. */
  stringTableNames: false,
  /** `TABLE($name)` is the table that a variable names. */
  tableLiterals: false,
  /** Clauses such as ON CLUSTER may come between a new table's name and its columns. */
  lateColumnLists: false,
  /** `PARTITION (day)` names a column, which an INSERT fills after all the others. */
  partitionsAreColumns: false,
  /** ATTACH PARTITION names a table. */
  partitionsAreTables: true,
  /** `RENAME TO u` moves the table to the session's schema. */
  renamesIntoSession: false,
  /** `ALTER TABLE t DROP x` drops a constraint, and not a column. */
  dropsConstraints: false,
  /** `ALTER VIEW v AS …` and `ALTER PROCEDURE p AS …` give the whole definition again. */
  alterRedefines: false,
  /** A GLOBAL TEMPORARY table outlives the session: only its rows do not. */
  permanentGlobalTemporaries: false,
  /** PL/SQL: declarations follow IS, RETURN gives a type or ends a write, and a call needs no CALL. */
  plsql: false,
  /** A function's quoted body may be a lone expression. */
  expressionBodies: false,
  /** `CREATE FUNCTION f AS (x) -> x + 1` */
  lambdaBodies: false,
  /** A routine's body may be a lone SET statement, which elsewhere is one of its options. */
  setBodies: false,
  /** The body of a procedure or trigger runs from AS to the end of its batch, and a function's is a block or a query. */
  batchBodies: false,
  /** DECLARE outside a routine starts a block, and not a cursor. */
  topLevelBlocks: false,
  /** A plain `END` may close a loop or an IF. */
  bareEnds: false,
  /** `BEGIN;` starts a block, and not a transaction. */
  bareBeginBlocks: false,
  /** `x = 1` is a statement inside a block. */
  equalsAssigns: false,
  /** `SET x = 1` outside a routine sets a variable, and not a setting. */
  bareVariables: false,
  /** `EXECUTE p` calls a procedure, and not a prepared statement. */
  executeCalls: false,
  /** Where a call needs no verb: `pkg.load(1);` in a block, or `sp_who` for a system procedure. */
  bareCalls: "none" as "none" | "inBlocks" | "system",
  /** Inside a block, `EXECUTE sql` runs a string. */
  blocksExecuteStrings: false,
  /** In `EXEC set_password bob, hunter2`, the words are strings. */
  bareArguments: false,
  /** The rows of `INSERT INTO t FORMAT CSV` or `… VALUES` follow as a stream, which a log may leave out. */
  streamedRows: false,
  /** `source file` and `warnings` are commands to the client. */
  mysqlCommands: false,
  /** `/*!50001 … *\/` holds SQL that runs. */
  conditionalComments: false,

  /** A write's target may be a CTE, or a table that the FROM list gives an alias. */
  targetsNameSources: false,
  /** `CREATE TABLE t (a int) SELECT …` matches its list to the query by name, and not by position. */
  createListsByName: false,
  /** `$1` is a source's first column, and `value` an external table's whole row. */
  stagedColumns: false,
  /** A query names a variable as `:x` or `$x`, so a bare name is a column wherever it can be. */
  colonVariables: false,
  /** `SELECT … INTO t` makes a table even inside a routine, unless `t` is a variable. */
  intoMakesTables: false,
  /** What PIVOT calls the column for 'a' and a measure m: `a_m`, `'a'_m`, `m_a`, or `a` where m is the only one. */
  pivotNames: "value" as "value" | "quoted" | "measureFirst" | "valueAlone",
  /** UNPIVOT puts its value columns before its name column. */
  unpivotsValuesFirst: false,
  /** An alias is visible only as a whole GROUP BY or ORDER BY key: never in WHERE or HAVING. */
  strictAliases: false,
  /** An alias may be used before it is given, and wins over a column of that name. */
  aliasesAnywhere: false,
  /** A subquery in FROM sees the items before it without LATERAL. */
  implicitLateral: false,
  /** A temporary table belongs to the current schema, so `s.t` reaches it too. */
  temporariesInSchemas: false,
  /** An INSERT with no column list passes over identity, row-version and period columns. */
  insertsSkipIdentity: false,
  /** An INSERT with no column list may give fewer values than the table has columns, and fills the first ones. */
  insertsFillPrefix: true,
  /** The engine is known to run such an INSERT. The others that take the first columns do so only for lack of a better guess. */
  runsShortInserts: false,
  /** `MODIFY c int` drops the default and the NOT NULL that it does not repeat. */
  modifyRedefines: false,
  /** A grouped query may select a column that it does not group by. */
  looseGrouping: false,
  /** `max(COLUMNS(…))` is one result for each column, and not one call with all of them. */
  repeatsColumns: true,
  /** A quoted column name may be a regular expression. */
  regexNames: false,
  /** `dictGet` and `joinGet` read the table that their first argument names. */
  lookupFunctions: false,
  /** `tax(a)`, with no schema, may be someone's function that reads a table. */
  bareUserFunctions: true,
  /** A function may change tables, so a script may call one for that alone. */
  functionsWrite: false,
  /** A table's name is also the type of its rows: `CREATE TABLE audit (old orders)`. */
  rowTypes: false,
  /** `FETCH c INTO a, b` may be given more columns than it has variables. */
  dropsSpareValues: false,
  /** After an error, `COMMIT` rolls the transaction back. A rollback also undoes `SET search_path`. */
  errorsAbortTransactions: false,
  /** Which statements commit by themselves: `TRUNCATE t`, all DDL, or all DDL but `CREATE TEMPORARY TABLE`. */
  implicitCommits: "none" as "none" | "truncate" | "ddl" | "permanentDdl",
  /** `BEGIN` and `LOCK TABLES` commit the transaction that is open. */
  beginCommits: false,
  /** `ALTER ROLE r SET search_path` gives a role a path that no log shows. This schema is the path without that. */
  unloggedPathDefault: null as string | null,
  /** Words, in lower case, that look like columns and are in no table's list. */
  pseudoColumns: new Set() as ReadonlySet<string>,
};
