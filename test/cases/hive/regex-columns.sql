CREATE TABLE s (id int, x int, y int);
CREATE TABLE t (id int, a int, b int);
CREATE TABLE u AS SELECT `(id|x)?+.+` FROM s;
CREATE TABLE v AS SELECT `i.*` FROM s;
