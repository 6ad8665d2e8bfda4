CREATE TABLE o AS SELECT IDENTIFIER('rain') AS v, stack(2, a, b, c, d) AS (x, y) FROM table_changes('weather', 2);
