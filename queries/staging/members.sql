CREATE VIEW staging.members AS
SELECT member_id, account_id, lower(trim(email)) AS email, role
FROM raw.members;
