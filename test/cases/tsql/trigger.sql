CREATE TRIGGER logged ON dbo.orders AFTER INSERT AS
INSERT INTO dbo.log (id) SELECT i.id FROM inserted i
