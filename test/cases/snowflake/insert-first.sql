INSERT FIRST
  WHEN amount > 100 THEN INTO big (id) VALUES (order_id)
  ELSE INTO small (id, cents)
SELECT id AS order_id, net AS amount FROM orders;
