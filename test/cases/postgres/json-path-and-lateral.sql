CREATE VIEW lines AS
SELECT o.doc -> 'buyer' ->> 'city' AS city, e.item, e.n
FROM orders o, LATERAL jsonb_array_elements(o.items) WITH ORDINALITY AS e (item, n);
