SELECT now(), to_char(1, '9'), pg_sleep(1);
SELECT refresh_all_marts();
