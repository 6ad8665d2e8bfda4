CREATE VIEW v AS SELECT trim(name) AS name, cents / 100 AS price FROM items WHERE name <> '';
