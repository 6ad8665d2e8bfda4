CREATE TABLE lines (price Int32, qty Int32) ENGINE = Memory;
CREATE VIEW v AS SELECT gross / 2 AS half, price * qty AS gross FROM lines;
