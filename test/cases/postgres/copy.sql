COPY staging (id, name) FROM '/data/in.csv' CSV HEADER;
COPY (SELECT name FROM staging WHERE id > 0) TO '/data/out.csv' CSV;
