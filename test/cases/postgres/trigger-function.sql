CREATE FUNCTION log_price() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO price_log (sku, delta) VALUES (NEW.sku, NEW.price - OLD.price);
  RETURN NEW;
END $$;
CREATE TRIGGER priced AFTER UPDATE ON products FOR EACH ROW EXECUTE FUNCTION log_price();
