CREATE VIEW v AS SELECT CASE WHEN tier = 'pro' THEN fee * 2 ELSE 0 END AS due, if(late, fine + 1, 0) AS extra FROM plans;
