CREATE TEMP FUNCTION net(gross FLOAT64, unused FLOAT64) AS (gross / 1.2);
CREATE TABLE d.v AS SELECT net(total, tip) AS net FROM d.orders;
