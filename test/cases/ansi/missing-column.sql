CREATE TABLE shops (id int, city text);
CREATE VIEW v AS SELECT town FROM shops;
