-- Sales type their deals in beside this list. Nobody has written that step down.
\copy (SELECT company, plan FROM marts.account_owners) TO 'shared/accounts.csv' CSV HEADER
