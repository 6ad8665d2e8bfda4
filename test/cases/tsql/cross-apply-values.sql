CREATE VIEW phones AS
SELECT c.id, p.number FROM contacts c CROSS APPLY (VALUES ('home', c.home), ('work', c.work)) p (kind, number);
