CREATE TABLE plays (ds string, viewer string) USING parquet PARTITIONED BY (ds);
INSERT INTO plays SELECT who, day FROM raw_plays;
INSERT OVERWRITE TABLE unseen PARTITION (ds) SELECT who, day FROM raw_plays;
