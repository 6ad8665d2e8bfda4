CREATE TABLE lines (price int, qty int, gross int GENERATED ALWAYS AS (price * qty));
