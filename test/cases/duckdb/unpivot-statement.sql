CREATE TABLE wide (shop text, jan int, feb int);
CREATE VIEW v AS SELECT shop, net FROM (UNPIVOT wide ON jan, feb INTO NAME month VALUE net);
