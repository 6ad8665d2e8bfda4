CREATE VIEW v AS SELECT sum(gross) AS net FROM orders HAVING min(net) > 0;
