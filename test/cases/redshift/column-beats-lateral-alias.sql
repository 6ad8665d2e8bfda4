CREATE TABLE lines (price int, qty int, cost int);
CREATE VIEW v AS SELECT cost AS price, price * qty AS gross, gross / 2 AS half FROM lines;
