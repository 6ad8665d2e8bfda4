CREATE TABLE sales (shop text, quarter text, net int);
CREATE VIEW wide AS SELECT * FROM sales PIVOT (sum(net) FOR quarter IN ('Q1' AS q1, 'Q2' AS q2));
