CREATE PROCEDURE bill() LANGUAGE plpgsql AS $$
DECLARE r record; rate numeric;
BEGIN
  SELECT t.pct INTO rate FROM tax t;
  FOR r IN SELECT id, net FROM orders LOOP
    INSERT INTO invoices (order_id, gross) VALUES (r.id, r.net * rate);
  END LOOP;
END $$;
