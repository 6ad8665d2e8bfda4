CREATE TABLE v ENGINE = MergeTree ORDER BY tuple() AS
WITH price * qty AS gross SELECT gross / 2 AS half, arrayMap(x -> x + fee, parts) AS charged FROM lines;
