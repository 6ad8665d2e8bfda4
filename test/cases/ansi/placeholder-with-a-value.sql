-- vars: {"env": "prod"}
INSERT INTO totals (n) SELECT net FROM sales_${env}.orders;
