-- UNION matches by position, so the column of south that feeds mm may have any name.
CREATE VIEW v AS SELECT mm FROM (SELECT * FROM north UNION ALL SELECT * FROM south) s;
