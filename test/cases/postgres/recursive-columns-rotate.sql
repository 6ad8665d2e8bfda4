CREATE VIEW shifts AS
WITH RECURSIVE r (a, b, c) AS (SELECT early, late, night FROM rota UNION ALL SELECT b, c, a FROM r)
SELECT a FROM r;
