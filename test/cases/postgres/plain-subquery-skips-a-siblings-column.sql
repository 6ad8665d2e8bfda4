CREATE TABLE orders (net int);
CREATE TABLE offers (net int);
CREATE VIEW v AS SELECT (SELECT s.n FROM offers, (SELECT net AS n) s LIMIT 1) AS n FROM orders;
