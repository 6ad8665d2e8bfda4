WITH moved AS (DELETE FROM queue WHERE done RETURNING id, body)
INSERT INTO archive (job, payload) SELECT id, body FROM moved;
