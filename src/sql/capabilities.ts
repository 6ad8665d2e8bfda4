/** What a dialect can do. The grammar accepts every dialect's syntax, so a flag exists only where two disagree. */
export interface Dialect {
  readonly name: string;

  /** `"x"` is a string and not a name. */
  readonly doubleQuotedStrings: boolean;
  /** `"x"` is read as a name, but may be a string: `SET pw = "x"` in SQLite, or in T-SQL with QUOTED_IDENTIFIER off. */
  readonly doubleQuotedValues: boolean;
  /** `$5.00` is a number. */
  readonly moneyLiterals: boolean;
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
  /** Any type's name may stand before a string, even one that we do not know: `uint256 '0'`. */
  readonly anyTypedLiteral: boolean;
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

  /** A dashed or backticked path is read as BigQuery would read it, although other names are not. */
  readonly loosePaths: boolean;
  /** A line holding only `GO` ends a batch. */
  readonly batches: boolean;
  /** `a@b` is one name. */
  readonly atSignInNames: boolean;
  /** A backslash keeps a quote from ending even a raw string: `r'it\'s'`. */
  readonly rawStringsEscapeQuotes: boolean;
  /** `t@remote` is a table in another database. */
  readonly databaseLinks: boolean;
  /** `geography::Point(1, 2)` is a call and not a cast. */
  readonly staticMethods: boolean;
  /** `a[i:j]` is a slice, even where `i:j` could be a path. */
  readonly slices: boolean;
  /** `a.lower()` calls a function on column `a`. Under `xml`, only the methods of XML and spatial types do. */
  readonly methodCalls: boolean | "xml";
  /** `5--1` is a subtraction and starts no comment. */
  readonly doubleMinus: boolean;
  /** `5!` */
  readonly postfixFactorial: boolean;
  /** `'a' 'b'` is one string, and not a string with an alias. */
  readonly joinsAdjacentStrings: boolean;
  /** `SELECT FROM t` */
  readonly emptySelectLists: boolean;
  /** `SELECT *, a EXCLUDE b`: EXCLUDE may follow the whole select list. */
  readonly listExclusions: boolean;
  /** `SELECT TRANSFORM (a) USING 'script'` */
  readonly scriptTransforms: boolean;
  /** `WITH 1 AS one SELECT one` */
  readonly scalarCtes: boolean;
  /** `FROM t FINAL` has no alias. */
  readonly finalModifier: boolean;
  /** `JOIN u USING a, b` */
  readonly bareUsingLists: boolean;
  /** A semi join shows its right side's columns too. */
  readonly semiJoinsShowBoth: boolean;
  /** `VALUES (1) (2)` */
  readonly commalessRows: boolean;
  /** `FROM 't'` names a table and not a file. */
  readonly stringTableNames: boolean;
  /** `TABLE($name)` is the table that a variable names. */
  readonly tableLiterals: boolean;
  /** Clauses such as ON CLUSTER may come between a new table's name and its columns. */
  readonly lateColumnLists: boolean;
  /** ATTACH PARTITION names a table. */
  readonly partitionsAreTables: boolean;
  /** `RENAME TO u` moves the table to the session's schema. */
  readonly renamesIntoSession: boolean;
  /** A GLOBAL TEMPORARY table outlives the session: only its rows do not. */
  readonly permanentGlobalTemporaries: boolean;
  /** PL/SQL: declarations follow IS, RETURN gives a type or ends a write, and a call needs no CALL. */
  readonly plsql: boolean;
  /** A function's quoted body may be a lone expression. */
  readonly expressionBodies: boolean;
  /** `CREATE FUNCTION f AS (x) -> x + 1` */
  readonly lambdaBodies: boolean;
  /** A routine's body may be a lone SET statement, which elsewhere is one of its options. */
  readonly setBodies: boolean;
  /** DECLARE outside a routine starts a block, and not a cursor. */
  readonly topLevelBlocks: boolean;
  /** `x = 1` is a statement inside a block. */
  readonly equalsAssigns: boolean;
  /** `SET x = 1` outside a routine sets a variable, and not a setting. */
  readonly bareVariables: boolean;
  /** `EXECUTE p` calls a procedure, and not a prepared statement. */
  readonly executeCalls: boolean;
  /** In `EXEC set_password bob, hunter2`, the words are strings. */
  readonly bareArguments: boolean;
  /** The rows of `INSERT INTO t FORMAT CSV` or `… VALUES` follow as a stream, which a log may leave out. */
  readonly streamedRows: boolean;
  /** `source file` and `warnings` are commands to the client. */
  readonly mysqlCommands: boolean;
  /** `/*!50001 … *\/` holds SQL that runs. */
  readonly conditionalComments: boolean;

  /** A write's target may be a CTE, or a table that the FROM list gives an alias. */
  readonly targetsNameSources: boolean;
  /** `CREATE TABLE t (a int) SELECT …` matches its list to the query by name, and not by position. */
  readonly createListsByName: boolean;
  /** `$1` is a source's first column, and `value` an external table's whole row. */
  readonly stagedColumns: boolean;
  /** A query names a variable as `:x` or `$x`, so a bare name is a column wherever it can be. */
  readonly colonVariables: boolean;
  /** `SELECT … INTO t` makes a table even inside a routine, unless `t` is a variable. */
  readonly intoMakesTables: boolean;
  /** What PIVOT calls the column for 'a' and a measure m: `a_m`, `'a'_m`, `m_a`, or `a` where m is the only one. */
  readonly pivotNames: "value" | "quoted" | "measureFirst" | "valueAlone";
  /** UNPIVOT puts its value columns before its name column. */
  readonly unpivotsValuesFirst: boolean;
  /** An alias is visible only as a whole GROUP BY or ORDER BY key: never in WHERE or HAVING. */
  readonly strictAliases: boolean;
  /** An alias may be used before it is given, and wins over a column of that name. */
  readonly aliasesAnywhere: boolean;
  /** A subquery in FROM sees the items before it without LATERAL. */
  readonly implicitLateral: boolean;
  /** A temporary table belongs to the current schema, so `s.t` reaches it too. */
  readonly temporariesInSchemas: boolean;
  /** An INSERT with no column list passes over identity, row-version and period columns. */
  readonly insertsSkipIdentity: boolean;
  /** An INSERT with no column list may give fewer values than the table has columns, and fills the first ones. */
  readonly insertsFillPrefix: boolean;
  /** `max(COLUMNS(…))` is one result for each column, and not one call with all of them. */
  readonly repeatsColumns: boolean;
  /** A quoted column name may be a regular expression. */
  readonly regexNames: boolean;
  /** `dictGet` and `joinGet` read the table that their first argument names. */
  readonly lookupFunctions: boolean;
  /** A function may change tables, so a script may call one for that alone. */
  readonly functionsWrite: boolean;
  /** After an error, `COMMIT` rolls the transaction back. A rollback also undoes `SET search_path`. */
  readonly errorsAbortTransactions: boolean;
  /** Which statements commit by themselves: `TRUNCATE t`, all DDL, or all DDL but `CREATE TEMPORARY TABLE`. */
  readonly implicitCommits: "none" | "truncate" | "ddl" | "permanentDdl";
  /** `BEGIN` and `LOCK TABLES` commit the transaction that is open. */
  readonly beginCommits: boolean;
  /** `ALTER ROLE r SET search_path` gives a role a path that no log shows. This schema is the path without that. */
  readonly unloggedPathDefault: string | null;
  /** Words, in lower case, that look like columns and are in no table's list. */
  readonly pseudoColumns: ReadonlySet<string>;
}
