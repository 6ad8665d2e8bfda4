CREATE TABLE users (id int, email text);
CREATE VIEW dump AS SELECT to_jsonb(u) AS doc FROM users u;
