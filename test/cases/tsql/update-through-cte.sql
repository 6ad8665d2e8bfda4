WITH stale AS (SELECT state AS s, fallback FROM jobs WHERE age > 7)
UPDATE stale SET s = fallback;
