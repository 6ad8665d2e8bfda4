CREATE TEMP VIEW v AS SELECT id, explode(props) AS (k, val) FROM events;
