CREATE TABLE o AS SELECT r.y AS top FROM (SELECT CAST(ROW(lo, hi) AS ROW(x int, y int)) AS r FROM temps);
