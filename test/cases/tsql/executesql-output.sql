DECLARE @v int;
EXEC sp_executesql N'SELECT @o = max(amt) FROM o', N'@o int OUTPUT', @o = @v OUTPUT;
INSERT lg (v) VALUES (@v);
