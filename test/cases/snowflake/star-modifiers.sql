CREATE TABLE users (id int, ssn text, name text, cents int);
CREATE VIEW v AS SELECT * EXCLUDE ssn REPLACE (cents / 100 AS cents) RENAME (name AS label) FROM users;
