-- inserted.price is the table's column after the write, so feed.price reaches audit.now in two hops.
UPDATE p SET price = f.price
OUTPUT deleted.price, inserted.price INTO dbo.audit (was, now)
FROM dbo.products p JOIN dbo.feed f ON f.sku = p.sku;
