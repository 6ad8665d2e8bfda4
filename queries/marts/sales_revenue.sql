-- The sales team's figure. It is also called revenue, and has nothing to do with payments.
CREATE TABLE marts.sales_revenue AS
SELECT date_trunc('month', closed_on)::date AS month, sum(contract_value / months) AS revenue
FROM sales.closed_deals
GROUP BY 1;
