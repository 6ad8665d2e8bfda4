CREATE VIEW v AS SELECT s."Net" AS a, s.NET AS b FROM (SELECT gross AS "Net", paid AS net FROM slips) s;
