INSERT INTO totals SELECT shop, sum(net) AS revenue FROM orders GROUP BY 1;
