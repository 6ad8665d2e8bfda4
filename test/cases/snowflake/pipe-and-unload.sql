CREATE PIPE loader AUTO_INGEST = TRUE AS COPY INTO raw.events (id) FROM (SELECT $1:id FROM @landing);
COPY INTO @outbox FROM (SELECT id FROM raw.events) FILE_FORMAT = (TYPE = CSV);
