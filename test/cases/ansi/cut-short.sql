INSERT INTO totals (n) SELECT net FROM orders WHERE;
INSERT INTO kept (n) SELECT qty FROM lines;
