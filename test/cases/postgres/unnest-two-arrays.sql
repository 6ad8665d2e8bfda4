CREATE VIEW pairs AS SELECT u.k, u.v FROM settings s, unnest(s.keys, s.vals) AS u (k, v);
