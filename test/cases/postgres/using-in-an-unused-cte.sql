CREATE VIEW v AS WITH spare AS (SELECT 1 AS n FROM orders JOIN refunds USING (order_id)) SELECT name FROM shops;
