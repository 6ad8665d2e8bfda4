CREATE TABLE s (id int, x int, y int);
CREATE TABLE t (id int, a int, b int);
BEGIN
  FOR r IN (SELECT id, x, y FROM s) LOOP
    INSERT INTO t VALUES r;
    UPDATE t SET ROW = r;
  END LOOP;
END;
