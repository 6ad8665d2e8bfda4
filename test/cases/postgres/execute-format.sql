DO $$
DECLARE t text;
BEGIN
  EXECUTE 'INSERT INTO totals (n) ' || 'SELECT net FROM orders';
  SELECT name INTO t FROM tenants;
  EXECUTE format('TRUNCATE %I', t);
END $$;
