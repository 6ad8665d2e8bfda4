CREATE VIEW names AS
WITH spare AS (SELECT code FROM regions)
SELECT name FROM shops;
