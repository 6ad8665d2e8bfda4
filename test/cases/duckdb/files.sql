CREATE TABLE trips AS SELECT fare FROM read_parquet('trips.parquet');
COPY trips TO 'trips.csv' (HEADER);
