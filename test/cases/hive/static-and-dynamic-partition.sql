CREATE TABLE hits (url string) PARTITIONED BY (day string, country string);
INSERT OVERWRITE TABLE hits PARTITION (day = '2024-01-01', country) SELECT page, geo FROM logs;
