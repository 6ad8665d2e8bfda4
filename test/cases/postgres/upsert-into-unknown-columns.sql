INSERT INTO t (id) SELECT id FROM s ON CONFLICT (id) DO UPDATE SET b = excluded.b;
