CREATE TABLE dim (sk int, name varchar(9));
INSERT INTO dim SELECT name FROM c;
