INSERT INTO o (id, was, at) SELECT pre || id AS id, id AS was, CURRENT TIMESTAMP FROM s;
