-- UNION matches by position. With no columns known, the name is followed into south, and a gap says so.
CREATE VIEW v AS SELECT mm FROM (SELECT * FROM north UNION ALL SELECT * FROM south) s;
