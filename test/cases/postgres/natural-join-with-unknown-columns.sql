-- If plan has a month column too, it feeds the result.
CREATE VIEW v AS SELECT month FROM plan NATURAL FULL JOIN (SELECT month FROM actual) a;
