INSERT INTO t (id, a) SELECT id, x FROM s ON DUPLICATE KEY UPDATE b = y, a = a + 1;
