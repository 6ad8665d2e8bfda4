UPDATE (SELECT p.price AS was, f.price AS fresh FROM products p JOIN feed f ON f.sku = p.sku) SET was = fresh;
