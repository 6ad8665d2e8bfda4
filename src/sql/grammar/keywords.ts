// Which words end an expression or start a statement. Few words are reserved outright, because real columns are
// called `start`, `offset` and `format`: most count as keywords only when the right word follows.

import { wordSet } from "../../model/collections.ts";
import type { Cursor } from "../cursor.ts";
import { MAX_NESTING } from "../cursor.ts";
import type { Token } from "../tokens.ts";

/** Never a name, unless quoted or next to a dot. */
export const RESERVED = wordSet(`SELECT FROM WHERE HAVING UNION INTERSECT EXCEPT ON AND OR THEN WHEN ELSE AS INTO JOIN
  INNER CROSS USING CREATE WITH IS IN NOT CASE BETWEEN DISTINCT NULL`);
/** Text that stops after one of these words was cut short: it does not end in an alias. */
const NEVER_LAST = wordSet("GROUP ORDER LEFT RIGHT FULL NATURAL OUTER LATERAL PIVOT UNPIVOT");
const OBJECT_WORDS = wordSet("TABLE VIEW OR INTO OVERWRITE FROM MATERIALIZED TEMP TEMPORARY EXTERNAL SCHEMA");
export const WRITING_VERBS = wordSet("INSERT UPDATE DELETE MERGE");
const BEFORE_EVENT_OR_PRIVILEGE = wordSet("ON OR FOR BEFORE AFTER GRANT REVOKE ,");
const WRITE_PREPOSITIONS = wordSet("INTO OVERWRITE FROM");

const STATEMENT_WORDS = `INSERT UPDATE DELETE MERGE ALTER DROP TRUNCATE GRANT REVOKE DECLARE BEGIN`;

/** T-SQL reserves these, which is how it does without semicolons. */
export const BATCH_WORDS =
  wordSet(`${STATEMENT_WORDS} SELECT CREATE SET EXEC EXECUTE PRINT IF WHILE RETURN COMMIT ROLLBACK SAVE
  RAISERROR THROW OPEN CLOSE FETCH DEALLOCATE BREAK CONTINUE GOTO WAITFOR USE DENY DBCC BULK BACKUP RESTORE RECONFIGURE
  CHECKPOINT REVERT KILL END ELSE`);

const LINE_STARTS = wordSet(`${STATEMENT_WORDS} CREATE`);
const QUERY_STARTS = wordSet("SELECT WITH FROM");
const JOIN_FOLLOWERS =
  "JOIN OUTER INNER LEFT RIGHT FULL SEMI ANTI ANY ALL ASOF ARRAY CROSS DIRECTED HASH LOOP MERGE REMOTE";
const SET_FOLLOWERS = "UNION INTERSECT EXCEPT";

/** A word starts a clause when one of these follows it. */
const FOLLOWED_BY: ReadonlyMap<string, ReadonlySet<string>> = new Map(
  Object.entries({
    "GROUP ORDER SORT CLUSTER DISTRIBUTE CONNECT": "BY SIBLINGS AND NOCYCLE",
    PARTITION: "BY (",
    START: "WITH",
    "LEFT RIGHT FULL NATURAL": `${JOIN_FOLLOWERS} ${SET_FOLLOWERS}`,
    OUTER: `JOIN APPLY ${SET_FOLLOWERS}`,
    "SEMI ANTI ANY ALL ASOF ARRAY GLOBAL POSITIONAL PASTE": JOIN_FOLLOWERS,
    LATERAL: "VIEW",
    "USE FORCE IGNORE": "INDEX KEY",
    INDEXED: "BY",
    LOCK: "IN",
    LOG: "ERRORS",
    BULK: "COLLECT",
    "VERSION TIMESTAMP SYSTEM_TIME SYSTEM_VERSION": "AS",
    VERSIONS: "BETWEEN",
    BEFORE: "( SYSTEM_TIME",
    "OPTION AT CHANGES MATCH_RECOGNIZE MATCH_CONDITION": "(",
    "PIVOT UNPIVOT": "( INCLUDE EXCLUDE XML",
    DISTRIBUTED: "BY RANDOMLY REPLICATED",
    NO: "SCHEMA",
  }).flatMap(([words, next]) => [...wordSet(words)].map((word) => [word, wordSet(next)] as const)),
);

/** These start a clause unless what follows shows them to be an alias: `SELECT a offset, b`. */
const USUALLY_CLAUSES =
  wordSet(`${STATEMENT_WORDS} LIMIT OFFSET FETCH FOR WINDOW QUALIFY MINUS SET VALUES RETURNING RETURN
  OUTPUT TABLESAMPLE SAMPLE SETTINGS FORMAT PREWHERE STRAIGHT_JOIN LOOP DO`);
const AFTER_ALIAS = wordSet(", ) FROM WHERE ON JOIN INNER LEFT GROUP ORDER UNION USING");

export function isName({ kind, key }: Token): boolean {
  return kind === "word" ? !RESERVED.has(key) : kind === "quoted" || kind === "placeholder";
}

/** True at a word that cannot be an alias without AS, because it starts what comes next. */
export function atClause(p: Cursor): boolean {
  const { key } = p.token;
  if (RESERVED.has(key) || key === "END") return true;
  if (p.dialect.optionalSemicolons && (BATCH_WORDS.has(key) || atLabel(p))) return true;
  const followers = FOLLOWED_BY.get(key);
  if (followers) return followers.has(p.peek().key) || (NEVER_LAST.has(key) && endsStatement(p.peek()));
  return USUALLY_CLAUSES.has(key) && !AFTER_ALIAS.has(p.peek().key);
}

/** True at a word that would pass for a column or a table, were the statement before it not cut short. */
export function startsStatementOrClause(p: Cursor): boolean {
  const { key } = p.token;
  if (!BATCH_WORDS.has(key) && key !== "LIMIT") return false;
  if (p.dialect.optionalSemicolons) return BATCH_WORDS.has(key) && key !== "THROW" && p.peek().key !== "(";
  if (startsWrite(p)) return true;
  if (key === "LIMIT") return p.peek().kind === "number";
  return LINE_STARTS.has(key) && OBJECT_WORDS.has(p.peek().key) && p.startsLine();
}

export function endsStatement({ kind, key }: Token): boolean {
  return key === ";" || kind === "end" || kind === "separator";
}

export function atLabel(p: Cursor): boolean {
  return p.token.kind === "word" && p.peek().key === ":" && p.peek().start === p.token.end;
}

export function startsQuery(p: Cursor, token: Token = p.token): boolean {
  const { key } = token;
  if (QUERY_STARTS.has(key)) return true;
  if (key === "VALUES") return !AFTER_ALIAS.has(p.after(token).key);
  if (key === "TABLE") return p.after(token).kind === "word" || p.after(token).kind === "quoted";
  return (key === "PIVOT" || key === "UNPIVOT") && !AFTER_ALIAS.has(p.after(token).key) && p.after(token).key !== ".";
}

/** True at a query, however many parentheses open before it. */
export function startsNestedQuery(p: Cursor, from: Token = p.token): boolean {
  let token = from;
  for (let depth = 0; token.key === "(" && depth <= MAX_NESTING; depth++) token = p.after(token);
  return startsQuery(p, token);
}

/** True where another statement starts although no semicolon came before it. */
export function startsAnotherStatement(p: Cursor): boolean {
  if (!p.dialect.optionalSemicolons)
    return LINE_STARTS.has(p.key) && p.startsLine() && (p.key === "CREATE" || namesAnObject(p));
  if (p.key === "WITH") return atCommonTable(p);
  return BATCH_WORDS.has(p.key) && !(p.previous.key === "ON" && (p.key === "DELETE" || p.key === "UPDATE"));
}

/** True at a statement that changes rows, in words that no option list holds. Nothing may skip over one. */
export function startsWrite(p: Cursor): boolean {
  const { key } = p.token;
  if (!WRITING_VERBS.has(key) || BEFORE_EVENT_OR_PRIVILEGE.has(p.previous.key)) return false;
  if (key !== "UPDATE") return WRITE_PREPOSITIONS.has(p.peek().key);
  let token = p.peek(2);
  while (token.key === ".") token = p.after(p.after(token));
  return token.key === "SET";
}

/** Tells `WITH name (a, b) AS (` from the WITH that starts an option. */
export function atCommonTable(p: Cursor): boolean {
  if (p.key !== "WITH") return false;
  if (p.peek().key === "RECURSIVE") return true;
  let token = p.peek(2);
  if (token.key === "(") {
    do token = p.after(token);
    while (isName(token) || token.key === ",");
    token = p.after(token);
  }
  return token.key === "AS" && p.after(token).key === "(" && p.peek().key !== "SCHEMABINDING";
}

/** Tells `DROP TABLE t` from the `DROP COLUMN c` inside an ALTER. */
function namesAnObject(p: Cursor): boolean {
  if (p.key === "INSERT" && p.peek().key === "OR") return p.peek(2).key !== "UPDATE" && p.peek(2).key !== "DELETE";
  if (p.key === "UPDATE") return p.previous.key !== "ON" && p.previous.key !== ",";
  return OBJECT_WORDS.has(p.peek().key);
}

export const DATE_PARTS =
  wordSet(`YEAR YEARS Y YY YYY YYYY YR YRS QUARTER QUARTERS Q QQ QTR QTRS MONTH MONTHS M MM MON MONS
  WEEK WEEKS W WK WW ISOWEEK ISO_WEEK ISOWK ISOWW ISOYEAR WEEKISO WEEKOFYEAR WOY WY DAY DAYS D DD DAYOFMONTH DAYOFWEEK
  DAYOFWEEKISO DAYOFWEEK_ISO WEEKDAY DOW DW DAYOFYEAR DOY DY HOUR HOURS H HH HR HRS MINUTE MINUTES MI MIN MINS N SECOND
  SECONDS S SS SEC SECS MILLISECOND MILLISECONDS MS MSEC MICROSECOND MICROSECONDS MCS US USEC NANOSECOND NANOSECONDS NS NSEC
  EPOCH EPOCH_SECOND EPOCH_MILLISECOND EPOCH_MICROSECOND EPOCH_NANOSECOND YEAROFWEEK YEAROFWEEKISO DECADE CENTURY MILLENNIUM
  TZOFFSET TZ TIMEZONE_HOUR TIMEZONE_MINUTE SQL_TSI_SECOND SQL_TSI_MINUTE SQL_TSI_HOUR SQL_TSI_DAY SQL_TSI_WEEK
  SQL_TSI_MONTH SQL_TSI_QUARTER SQL_TSI_YEAR`);

export const INTERVAL_UNIT =
  /^(?:(?:YEAR|QUARTER|MONTH|WEEK|DAY|HOUR|MINUTE|(?:MILLI|MICRO|NANO)?SECOND)S?|(?:YEAR|DAY|HOUR|MINUTE|SECOND)_[A-Z]+)$/;
