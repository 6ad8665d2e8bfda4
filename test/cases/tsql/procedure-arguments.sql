CREATE PROCEDURE dbo.note @who int, @what money AS INSERT INTO dbo.notes (who, what) VALUES (@who, @what)
GO
DECLARE @a int, @b money
SELECT @a = id, @b = net FROM dbo.orders
EXEC dbo.note @what = @b, @who = @a
