-- Run by hand before each board meeting.
SELECT s.month, s.revenue, w.revenue AS collected
FROM marts.sales_revenue s
JOIN reports.weekly_report w USING (month)
ORDER BY s.month DESC
LIMIT 12;
