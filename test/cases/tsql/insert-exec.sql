CREATE PROCEDURE dbo.list AS SELECT id FROM dbo.orders
GO
INSERT INTO dbo.ids (n) EXEC dbo.list
