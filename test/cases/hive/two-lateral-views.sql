CREATE VIEW v AS
SELECT id, word FROM docs LATERAL VIEW explode(pages) p AS page LATERAL VIEW OUTER explode(split(page, ' ')) w AS word;
