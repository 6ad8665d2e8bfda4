MERGE INTO stock s USING deliveries d ON (s.sku = d.sku)
WHEN MATCHED THEN UPDATE SET s.qty = d.qty DELETE WHERE d.gone = 1
WHEN NOT MATCHED THEN INSERT (s.sku) VALUES (d.sku) WHERE d.fresh = 1;
