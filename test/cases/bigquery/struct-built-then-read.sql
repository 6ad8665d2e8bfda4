CREATE TABLE d.cities AS
WITH packed AS (SELECT STRUCT(town AS city, zip AS code) AS address FROM d.users)
SELECT address.city FROM packed;
