CREATE TABLE people (given text, family text);
INSERT INTO people (family, given) SELECT given, family FROM swapped;
