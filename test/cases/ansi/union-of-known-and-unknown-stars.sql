CREATE TABLE north (site text, mm int);
CREATE TABLE rain AS SELECT * FROM north UNION ALL SELECT * FROM south;
