CREATE TABLE shops (id int, city text);
CREATE VIEW v AS SELECT city, total FROM shops JOIN orders ON orders.shop_id = shops.id;
