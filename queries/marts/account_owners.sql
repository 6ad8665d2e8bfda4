CREATE TABLE marts.account_owners AS
SELECT a.company, a.plan, m.email AS owner_email
FROM raw.accounts a
JOIN staging.members m ON m.account_id = a.account_id AND m.role = 'owner';
