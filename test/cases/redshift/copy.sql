COPY raw.clicks FROM 's3://landing/clicks/' IAM_ROLE default FORMAT AS PARQUET;
