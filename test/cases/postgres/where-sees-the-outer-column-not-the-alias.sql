CREATE TABLE orders (id int, shop int);
CREATE TABLE shops (name text, code int);
CREATE VIEW v AS SELECT name FROM shops WHERE 1 IN (SELECT id AS code FROM orders WHERE shop = code);
