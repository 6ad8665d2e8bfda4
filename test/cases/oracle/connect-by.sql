CREATE VIEW chart AS
SELECT LEVEL AS depth, SYS_CONNECT_BY_PATH(name, '/') AS trail FROM staff
START WITH boss_id IS NULL CONNECT BY PRIOR id = boss_id;
