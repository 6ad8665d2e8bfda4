CREATE OR REPLACE PACKAGE BODY billing AS
  PROCEDURE run IS
    CURSOR due IS SELECT id, net FROM orders;
    v_rate tax.pct%TYPE;
  BEGIN
    SELECT pct INTO v_rate FROM tax;
    FOR r IN due LOOP
      INSERT INTO invoices (id, gross) VALUES (r.id, r.net * v_rate);
    END LOOP;
  EXCEPTION WHEN OTHERS THEN ROLLBACK;
  END run;
END billing;
/
