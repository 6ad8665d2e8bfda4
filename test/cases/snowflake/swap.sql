CREATE TABLE live (id int);
CREATE TABLE next (id int);
ALTER TABLE live SWAP WITH next;
