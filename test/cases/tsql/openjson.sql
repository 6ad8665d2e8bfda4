CREATE VIEW skus AS SELECT id, sku FROM orders OUTER APPLY OPENJSON(doc) WITH (sku int '$.sku') j;
