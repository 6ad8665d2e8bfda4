INSERT INTO picked (id, score)
SELECT id, base * :weight + ${bonus} FROM leads WHERE region = %(region)s AND tier = $1 AND age > ? AND owner = @me AND day = {day};
