import { expect, test } from "vitest";
import { outline } from "./outline.ts";

test.each([
  ["postgres", "SELECT a <=> b, double precision '1' FROM t JOIN u USING (k) AS j", "t u", "a b"],
  ["postgres", "DO $$ BEGIN IF true THEN UPDATE t SET x = a; END IF; END $$", "t", "a"],
  ["redshift", "SELECT APPROXIMATE COUNT(DISTINCT a), dateadd(day, 1, b) FROM t", "t", "a b"],
  ["snowflake", "SELECT a:x.y::string FROM t AT (OFFSET => -1) QUALIFY b = 1", "t", "a b"],
  ["bigquery", "SELECT DATE_TRUNC(a, WEEK(MONDAY)) FROM (SELECT b FROM t GROUP BY ALL)", "t", "a b"],
  ["tsql", "SELECT a.value('.', 'int') FROM t CROSS APPLY b.nodes('/x') n(x)", "t", "a b"],
  ["tsql", "ALTER INDEX i ON z REBUILD DELETE t GRANT SELECT ON z TO r DELETE u DROP PROC p DELETE v", "t u v", ""],
  ["tsql", "CREATE TABLE t (x int) IF (1 = 1) DELETE u", "t u", ""],
  ["mysql", "/*!50001 CREATE ALGORITHM=MERGE */ /*!50001 VIEW v AS SELECT a FROM t */;", "t v", "a"],
  ["sqlite", "SELECT RAISE(ABORT, 'no') FROM t WHERE a IN u", "t u", "a"],
  ["duckdb", "FROM t SELECT x: a.lower(), b!", "t", "a b"],
  ["spark", "SELECT a?::int, INTERVAL 1 DAY 2 HOURS FROM t", "t", "a"],
  ["hive", "FROM t INSERT INTO u SELECT a INSERT INTO v SELECT b", "t u v", "a b"],
  ["trino", "WITH SESSION x = 1 SELECT a FROM t", "t", "a"],
  ["oracle", "BEGIN IF SQL%ROWCOUNT > 0 THEN DELETE FROM t WHERE a = 1; END IF; END;", "t", "a"],
  ["clickhouse", "SELECT a ? b ? 1 : 2 : c FROM t FINAL", "t", "a b c"],
])("%s reads %s", (dialect, sql, tables, columns) => {
  expect(outline(sql, dialect)).toEqual({ tables, columns, unreadable: 0 });
});
