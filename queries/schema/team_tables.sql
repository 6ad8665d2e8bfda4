-- Tables that people fill from spreadsheets.
CREATE TABLE finance.adjustments (month date PRIMARY KEY, delta numeric NOT NULL, reason text);

CREATE TABLE sales.closed_deals (company text, closed_on date, contract_value numeric, months integer);
