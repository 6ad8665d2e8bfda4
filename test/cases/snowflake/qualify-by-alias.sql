CREATE VIEW latest AS
SELECT id, row_number() OVER (PARTITION BY id ORDER BY seen DESC) AS rn FROM events QUALIFY rn = 1;
