CREATE VIEW v AS SELECT total FROM orders o JOIN refunds r ON r.order_id = o.id;
