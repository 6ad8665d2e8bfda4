SET source = 'raw.orders';
INSERT INTO totals (n) SELECT net FROM IDENTIFIER($source);
