CREATE TABLE d.v AS
SELECT (SELECT p.value FROM UNNEST(e.params) p WHERE p.key = 'page') AS page FROM d.events e;
