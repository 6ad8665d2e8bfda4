UPDATE shops s SET (lat, lon) = (SELECT g.y, g.x FROM geo g WHERE g.zip = s.zip);
