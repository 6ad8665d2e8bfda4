-- The payment provider may send one payment several times. Keep the latest copy.
CREATE TABLE staging.payments AS
WITH numbered AS (
  SELECT *, row_number() OVER (PARTITION BY payment_id ORDER BY received_at DESC) AS copy_number
  FROM raw.payments
)
SELECT payment_id, account_id, amount_cents / 100.0 AS amount, paid_at
FROM numbered
WHERE copy_number = 1 AND status = 'succeeded';
