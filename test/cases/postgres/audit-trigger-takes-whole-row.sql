CREATE TABLE s (id int, x int, y int);
CREATE TABLE t (id int, a int, b int);
CREATE FUNCTION f() RETURNS trigger AS $$
BEGIN
  INSERT INTO t SELECT new.*;
  INSERT INTO audit (doc) VALUES (to_jsonb(new));
  RETURN new;
END $$ LANGUAGE plpgsql;
CREATE TRIGGER g AFTER INSERT ON s FOR EACH ROW EXECUTE FUNCTION f();
