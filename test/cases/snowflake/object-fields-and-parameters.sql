CREATE FUNCTION eur(amt number) RETURNS number AS $$ SELECT amt * mid FROM fx $$;
CREATE TABLE o AS SELECT j:city AS city, eur(net) AS eur
FROM (SELECT OBJECT_CONSTRUCT('mail', email, 'city', town) AS j, net FROM signup);
