INSERT INTO daily (id) SELECT id FROM events WHERE day = '{{ ds }}' AND shard = {{ params.shard }};
