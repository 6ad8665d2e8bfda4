CREATE TABLE plan (month date, target int);
CREATE TABLE actual (sold int, month date);
CREATE TABLE review (m date, t int, s int);
INSERT INTO review SELECT * FROM plan FULL JOIN actual USING (month);
