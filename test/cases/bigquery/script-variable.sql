DECLARE cutoff DATE DEFAULT (SELECT max(day) FROM d.loaded);
IF cutoff IS NOT NULL THEN
  INSERT d.fresh (id, week) SELECT id, DATE_TRUNC(day, WEEK(MONDAY)) FROM d.events WHERE day > cutoff;
END IF;
