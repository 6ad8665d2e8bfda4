CREATE TABLE marts.account_payments AS
SELECT p.payment_id, a.company, a.plan, a.region, p.amount, p.paid_at
FROM staging.payments p
JOIN raw.accounts a USING (account_id)
WHERE NOT a.is_internal;
