CREATE TABLE orders (id int, net int);
CREATE STREAM changes ON TABLE orders;
CREATE TASK apply WAREHOUSE = etl SCHEDULE = '5 minute' WHEN SYSTEM$STREAM_HAS_DATA('changes') AS
INSERT INTO history (id) SELECT id FROM changes WHERE METADATA$ACTION = 'INSERT';
