INSERT INTO daily (id) SELECT id FROM {{ source_table }};
