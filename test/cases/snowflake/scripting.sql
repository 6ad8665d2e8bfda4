CREATE PROCEDURE refresh() RETURNS int LANGUAGE SQL AS $$
DECLARE high int;
BEGIN
  SELECT max(id) INTO :high FROM loaded;
  INSERT INTO fresh (id) SELECT id FROM orders WHERE id > :high;
  RETURN 1;
END $$;
