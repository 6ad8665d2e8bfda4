SET @q = CONCAT('REPLACE INTO totals (n) ', 'SELECT net FROM orders');
PREPARE s FROM @q;
EXECUTE s;
