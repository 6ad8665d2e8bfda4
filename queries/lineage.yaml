# A company that sells slide-deck software. docs/configuration.md explains each key.
dialect: postgres

# Where data truly begins, so that these are not gaps.
sources: ["raw.*"]

datasets:
  raw.members:
    owner: growth
    columns:
      email: { tags: [pii] }
  reports.weekly_report: { owner: finance }

# What happens outside SQL.
steps:
  - name: Monthly refund adjustments
    kind: spreadsheet
    owner: finance
    reads: [marts.monthly_revenue]
    writes: [finance.adjustments]
    columns:
      finance.adjustments.month: [marts.monthly_revenue.month]
      finance.adjustments.delta: [marts.monthly_revenue.revenue]
      finance.adjustments.reason: [] # typed in
