CREATE TABLE r AS SELECT dictGet('m.ud', 'name', cid) AS name FROM o;
