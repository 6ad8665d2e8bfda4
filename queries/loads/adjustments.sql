TRUNCATE finance.adjustments;
\copy finance.adjustments FROM 'shared/adjustments.csv' CSV HEADER
