CREATE TABLE stock (sku text, qty int);
INSERT INTO stock BY NAME FROM deliveries SELECT units AS qty, code AS sku;
