CREATE TABLE marts.deck_activity AS
SELECT date_trunc('month', created_at)::date AS month, count(*) AS decks, avg(slide_count) AS average_slides
FROM raw.decks
GROUP BY 1;
