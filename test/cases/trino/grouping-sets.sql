CREATE VIEW v AS SELECT shop, max_by(sku, net) AS top FROM sales GROUP BY GROUPING SETS ((shop), (shop, day), ());
