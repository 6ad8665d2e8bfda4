CREATE TRIGGER touched AFTER UPDATE OF title ON notes BEGIN
  INSERT OR REPLACE INTO search (doc, body) VALUES (new.id, new.title);
END;
