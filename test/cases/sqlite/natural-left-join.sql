CREATE TABLE books (isbn text, title text);
CREATE TABLE loans (due text, isbn text);
CREATE VIEW v AS SELECT * FROM books NATURAL LEFT JOIN loans;
