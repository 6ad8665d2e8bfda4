CREATE VIEW dips AS
SELECT symbol, low FROM ticks MATCH_RECOGNIZE (
  PARTITION BY symbol ORDER BY at_time
  MEASURES min(down.price) AS low
  PATTERN (down+) DEFINE down AS volume < lag(volume)
);
