CREATE FUNCTION big_orders(floor_cents int) RETURNS TABLE (order_id int, cents int) LANGUAGE sql AS $$
  SELECT o.id, o.net FROM orders o WHERE o.net > floor_cents
$$;
CREATE TABLE whales AS SELECT b.cents FROM big_orders(1000) b;
