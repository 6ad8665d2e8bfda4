CREATE VIEW best AS
SELECT DISTINCT ON (shop) day, sum(net) FILTER (WHERE paid) AS total
FROM orders GROUP BY shop, day ORDER BY shop, total DESC;
