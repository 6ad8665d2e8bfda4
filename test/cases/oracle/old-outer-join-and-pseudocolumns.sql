INSERT INTO report (id, city, made)
SELECT report_seq.NEXTVAL, a.city, SYSDATE FROM people p, addresses a WHERE p.id = a.person_id(+) AND ROWNUM < &limit;
