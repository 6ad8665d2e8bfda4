CREATE VIEW v AS
SELECT GROUP_CONCAT(name ORDER BY age SEPARATOR ', ') AS names, sum(fee) AS fees FROM kids GROUP BY class HAVING fees > 0;
