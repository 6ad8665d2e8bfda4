\copy (SELECT month, revenue FROM marts.monthly_revenue) TO 'shared/monthly_revenue.csv' CSV HEADER
