CREATE TABLE lake.d.v WITH (format = 'ORC') AS
SELECT id, k, val FROM lake.d.events CROSS JOIN UNNEST(props) AS u (k, val);
