DECLARE @a int, @b int;
WHILE 1 = 1 BEGIN
  INSERT lg (v) VALUES (@a);
  SET @a = @b;
  SELECT @b = x FROM s;
END
