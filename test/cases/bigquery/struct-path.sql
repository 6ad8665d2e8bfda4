CREATE TABLE d.v AS SELECT e.device.os.name AS os, geo.country FROM `p.d.events` e;
