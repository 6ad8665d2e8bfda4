UPDATE t SET @v = a = @v + b;
