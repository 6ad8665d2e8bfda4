DECLARE @id int, @net money
DECLARE c CURSOR FOR SELECT id, net FROM orders
OPEN c
FETCH NEXT FROM c INTO @id, @net
WHILE @@FETCH_STATUS = 0
BEGIN
  INSERT INTO ledger (ref, amount) VALUES (@id, @net)
  FETCH NEXT FROM c INTO @id, @net
END
