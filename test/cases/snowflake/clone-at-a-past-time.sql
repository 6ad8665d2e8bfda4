CREATE TABLE orders (id int, net int);
CREATE TABLE backup CLONE orders AT (OFFSET => -3600);
CREATE VIEW v AS SELECT o.net FROM orders BEFORE (STATEMENT => 'abc') o;
