CREATE VIEW reports.weekly_report AS
SELECT r.month, r.revenue + coalesce(a.delta, 0) AS revenue, r.paying_accounts, d.decks
FROM marts.monthly_revenue r
LEFT JOIN finance.adjustments a ON a.month = r.month
LEFT JOIN marts.deck_activity d ON d.month = r.month;
