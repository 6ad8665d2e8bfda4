DO $$
DECLARE k CURSOR (p int) FOR SELECT x, y FROM s WHERE id = p;
BEGIN
  FOR r IN k(5) LOOP
    INSERT INTO t (a, b) VALUES (r.*);
  END LOOP;
END $$;
