CREATE VIEW v AS SELECT aggregate(prices, 0, (acc, x) -> acc + x * rate) AS total FROM carts;
