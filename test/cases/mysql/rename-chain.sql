CREATE TABLE live (id int);
CREATE TABLE fresh (id int);
RENAME TABLE live TO retired, fresh TO live;
