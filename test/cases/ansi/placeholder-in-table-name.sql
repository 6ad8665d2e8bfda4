INSERT INTO totals (n) SELECT net FROM ${source_schema}.orders;
