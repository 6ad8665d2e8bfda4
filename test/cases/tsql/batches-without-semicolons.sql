SELECT id, net INTO #paid FROM dbo.orders WITH (NOLOCK) WHERE paid = 1
INSERT dbo.totals (id, net) SELECT * FROM #paid
GO
CREATE VIEW dbo.v AS SELECT TOP 10 [Net Total] = net FROM dbo.totals
GO
