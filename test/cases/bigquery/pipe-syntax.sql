CREATE TABLE d.v AS
FROM d.orders
|> WHERE paid
|> EXTEND price * qty AS gross
|> AGGREGATE sum(gross) AS total GROUP BY shop
|> RENAME shop AS store;
