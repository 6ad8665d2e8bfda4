LOAD DATA INTO d.raw FROM FILES (format = 'CSV', uris = ['gs://in/a.csv']);
EXPORT DATA OPTIONS (uri = 'gs://out/*.csv', format = 'CSV') AS SELECT id FROM d.raw FOR SYSTEM_TIME AS OF @at;
