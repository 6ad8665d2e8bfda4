CREATE TABLE skus AS SELECT c.id, o.sku FROM customers c, c.orders o;
