CREATE VIEW tags AS SELECT id, f.value::string AS tag FROM posts, LATERAL FLATTEN(input => labels) f;
