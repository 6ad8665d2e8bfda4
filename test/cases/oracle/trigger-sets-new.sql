CREATE TRIGGER totals BEFORE INSERT ON lines FOR EACH ROW
BEGIN
  :NEW.gross := :NEW.price * :NEW.qty;
END;
/
