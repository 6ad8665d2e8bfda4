CREATE TABLE web (id int, url text);
CREATE TABLE app (screen text, id int);
CREATE TABLE hits AS FROM web UNION ALL BY NAME FROM app;
