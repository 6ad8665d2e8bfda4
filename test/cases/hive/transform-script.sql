CREATE TABLE parsed AS SELECT TRANSFORM (line) USING 'parse.py' AS (host, path) FROM logs;
