UNLOAD ('SELECT email FROM crm.users WHERE plan = ''pro''') TO 's3://exports/pro_' IAM_ROLE default;
