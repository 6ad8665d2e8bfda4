CREATE VIEW v AS SELECT email FROM users EXCEPT SELECT address FROM bounces;
