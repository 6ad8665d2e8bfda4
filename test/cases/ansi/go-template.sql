INSERT INTO daily (id) SELECT id FROM events WHERE day = {{ .Day }};
