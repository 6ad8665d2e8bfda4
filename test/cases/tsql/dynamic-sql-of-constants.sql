DECLARE @sql nvarchar(max) = N'INSERT INTO totals (n) '
SET @sql += N'SELECT net FROM orders WHERE id = @id'
EXEC sp_executesql @sql, N'@id int', @id = 4
