CREATE VIEW v AS SELECT datediff(d, opened, sysdate) AS age, dateadd(mon, 1, opened) AS due FROM tickets;
