CREATE TABLE d.v AS SELECT cost AS price, price * 2 AS doubled FROM d.items;
