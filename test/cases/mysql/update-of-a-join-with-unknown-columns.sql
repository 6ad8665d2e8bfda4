UPDATE t JOIN s ON t.id = s.id SET y = t.a;
