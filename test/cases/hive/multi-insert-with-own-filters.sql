FROM logs
INSERT INTO TABLE errors (msg) SELECT body WHERE status >= 500
INSERT INTO TABLE slow (url) SELECT page WHERE millis > 900;
