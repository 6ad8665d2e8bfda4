-- vars: {"schema": "pay", "methods": ["card", "cash"]}
CREATE TABLE split AS
SELECT id{% for m in methods %}, {{ m }}_cents / 100 AS {{ m }}{% endfor %}
FROM {{ schema }}.payments;
