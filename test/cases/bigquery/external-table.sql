CREATE EXTERNAL TABLE d.sheet (id INT64) OPTIONS (format = 'CSV', uris = ['gs://in/sheet.csv']);
