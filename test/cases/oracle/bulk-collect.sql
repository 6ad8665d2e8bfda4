DECLARE
  TYPE id_list IS TABLE OF NUMBER;
  ids id_list;
BEGIN
  SELECT id BULK COLLECT INTO ids FROM orders;
  FORALL i IN 1 .. ids.COUNT INSERT INTO queue (job) VALUES (ids(i));
END;
/
