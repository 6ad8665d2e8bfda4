DELIMITER //
CREATE TRIGGER logged AFTER INSERT ON orders FOR EACH ROW
BEGIN
  DECLARE gross INT;
  SET gross = NEW.net + NEW.tax;
  INSERT INTO log SET id = NEW.id, amount = gross, note = "new";
END//
DELIMITER ;
