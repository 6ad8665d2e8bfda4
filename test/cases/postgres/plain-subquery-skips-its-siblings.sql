-- Without LATERAL, o.net is the outer query's.
CREATE VIEW v AS
SELECT (SELECT s.net FROM offers o, (SELECT o.net) s LIMIT 1) AS net FROM orders o;
