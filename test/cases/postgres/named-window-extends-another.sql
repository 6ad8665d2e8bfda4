CREATE VIEW v AS
SELECT lag(cents) OVER (w ORDER BY day) AS previous FROM postings WINDOW w AS (PARTITION BY account);
