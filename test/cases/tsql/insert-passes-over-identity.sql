CREATE TABLE dim (sk int IDENTITY(1, 1), name varchar(9), version rowversion, email varchar(9));
INSERT INTO dim SELECT name, email FROM c;
