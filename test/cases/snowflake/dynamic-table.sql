CREATE DYNAMIC TABLE totals TARGET_LAG = '1 hour' WAREHOUSE = etl AS
SELECT upper(shop) AS shop, sum(net) AS net FROM orders GROUP BY ALL;
