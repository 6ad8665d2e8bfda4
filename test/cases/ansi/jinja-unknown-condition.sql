INSERT INTO daily (id)
SELECT id FROM {% if backfill %}archive{% else %}events{% endif %};
