CREATE TABLE marts.monthly_revenue AS
SELECT
  date_trunc('month', paid_at)::date AS month,
  sum(amount) AS revenue,
  count(DISTINCT company) AS paying_accounts
FROM marts.account_payments
GROUP BY 1;
