CREATE VIEW recent AS
WITH orders AS (SELECT id, net AS total FROM orders WHERE placed > DATE '2024-01-01')
SELECT id, total FROM orders;
