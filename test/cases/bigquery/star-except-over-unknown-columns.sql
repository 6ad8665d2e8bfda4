CREATE TABLE d.safe AS SELECT * EXCEPT (ssn) REPLACE (lower(email) AS email) FROM d.users;
