DECLARE @v varchar(10)
SELECT @v = code FROM first_choice
SET @v = (SELECT CONVERT(varchar(10), opened, 120) FROM second_choice)
INSERT INTO picked (v) VALUES (@v)
