CREATE TABLE s (id int, x int, y int);
CREATE TABLE t (id int, a int, b int);
CREATE TABLE u AS SELECT max(COLUMNS('^[xy]$')) FROM s;
CREATE TABLE v AS SELECT coalesce(*COLUMNS(['x', 'y'])) AS z FROM s;
