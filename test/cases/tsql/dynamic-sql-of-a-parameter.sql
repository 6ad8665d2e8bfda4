CREATE PROCEDURE wipe @name sysname AS EXEC ('DELETE FROM ' + @name)
