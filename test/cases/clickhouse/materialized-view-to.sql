CREATE MATERIALIZED VIEW feed TO totals AS
SELECT shop, quantile(0.5)(net) AS median FROM orders GROUP BY shop;
