CREATE TABLE items (price int, cost int);
SELECT cost AS price FROM items WHERE price > 0 ORDER BY price;
