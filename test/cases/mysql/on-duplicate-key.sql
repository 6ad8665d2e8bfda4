INSERT INTO stock (sku, qty) SELECT d.code, d.units FROM deliveries d
ON DUPLICATE KEY UPDATE last_units = VALUES(qty);
