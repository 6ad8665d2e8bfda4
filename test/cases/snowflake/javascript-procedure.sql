CREATE PROCEDURE purge(t string) RETURNS string LANGUAGE JAVASCRIPT AS $$
  snowflake.execute({ sqlText: "DELETE FROM " + T });
$$;
