CREATE TABLE d.wide (shop STRING, q1_net INT64, q1_qty INT64, q2_net INT64, q2_qty INT64);
CREATE TABLE d.tall AS
SELECT shop, net, qty FROM d.wide UNPIVOT ((net, qty) FOR q IN ((q1_net, q1_qty) AS 'q1', (q2_net, q2_qty) AS 'q2'));
