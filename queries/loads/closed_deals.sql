TRUNCATE sales.closed_deals;
\copy sales.closed_deals FROM 'shared/deals_FINAL_v3.csv' CSV HEADER
