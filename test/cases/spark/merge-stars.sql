CREATE TABLE dim (id int, name string);
CREATE TABLE feed (name string, id int, op string);
MERGE INTO dim d USING feed f ON d.id = f.id
WHEN MATCHED AND f.op = 'D' THEN DELETE
WHEN MATCHED THEN UPDATE SET *
WHEN NOT MATCHED THEN INSERT *;
