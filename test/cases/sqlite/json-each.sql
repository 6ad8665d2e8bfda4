CREATE TABLE notes (id integer, tags text);
CREATE VIEW v AS SELECT n.rowid AS n, value AS tag FROM notes n, json_each(n.tags);
