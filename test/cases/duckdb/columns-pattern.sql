CREATE TABLE scores (id int, q1 int, q2 int);
CREATE VIEW v AS SELECT COLUMNS('^q') FROM scores;
