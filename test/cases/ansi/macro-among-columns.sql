CREATE TABLE j AS SELECT id, {{ cents('x') }} AS d, {{ var('day') }} AS day FROM s;
