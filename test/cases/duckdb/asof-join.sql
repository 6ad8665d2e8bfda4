CREATE VIEW v AS SELECT p.price FROM trades t ASOF JOIN prices p ON t.ts >= p.ts;
