CREATE VIEW sizes AS SELECT count(*) AS n FROM orders;
