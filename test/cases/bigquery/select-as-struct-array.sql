CREATE TABLE d.v AS
WITH nested AS (SELECT ARRAY(SELECT AS STRUCT l.sku, l.qty AS units FROM d.lines l) AS items)
SELECT i.units FROM nested, UNNEST(items) i;
