CREATE TABLE base (id int, note text, old int);
CREATE TABLE twin (LIKE base INCLUDING ALL);
ALTER TABLE twin DROP COLUMN old, ADD COLUMN fresh int;
CREATE MATERIALIZED VIEW snap AS SELECT * FROM twin;
