CREATE TABLE users (id int);
CREATE TABLE bans (user_id int);
CREATE TABLE allowed USING delta AS SELECT * FROM users VERSION AS OF 3 LEFT ANTI JOIN bans ON user_id = id;
