INSERT INTO stock AS s (sku, qty) SELECT code, units FROM deliveries
ON CONFLICT (sku) DO UPDATE SET qty = s.qty + excluded.qty, last_units = excluded.qty WHERE NOT s.frozen;
