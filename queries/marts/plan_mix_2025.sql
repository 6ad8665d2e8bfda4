-- Made for a pricing review. Nothing has read it since.
CREATE TABLE marts.plan_mix_2025 AS
SELECT plan, region, sum(amount) AS amount
FROM marts.account_payments
WHERE paid_at >= DATE '2025-01-01' AND paid_at < DATE '2026-01-01'
GROUP BY plan, region;
