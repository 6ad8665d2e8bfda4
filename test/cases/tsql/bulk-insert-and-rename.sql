CREATE TABLE dbo.rates_new (pct int);
BULK INSERT dbo.rates_new FROM 'rates.csv' WITH (FIRSTROW = 2);
EXEC sp_rename 'dbo.rates_new', 'rates';
