CREATE VIEW v AS SELECT amount + UINT256 '1' AS next FROM transfers;
