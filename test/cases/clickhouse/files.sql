INSERT INTO hits (url) SELECT url FROM s3('s3://landing/hits.csv', 'CSV');
SELECT url FROM hits INTO OUTFILE 'urls.tsv';
