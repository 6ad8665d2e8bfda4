CREATE TABLE d.v AS SELECT id, tag, pos FROM d.posts, UNNEST(tags) AS tag WITH OFFSET AS pos;
