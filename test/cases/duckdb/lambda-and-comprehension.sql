CREATE VIEW v AS
SELECT list_transform(prices, p -> p * rate) AS converted, [x + fee FOR x IN prices] AS charged FROM carts;
