CREATE TABLE step (n INT);
INSERT INTO step VALUES (1), (2), (3), (5), (8), (NULL);
#> 6 inserted

-- Each level reads only the one around it.
SELECT n, (SELECT SUM(b.n) FROM step b WHERE b.n <= a.n AND b.n > (SELECT COUNT(*) FROM step c WHERE c.n < b.n AND c.n > (SELECT COUNT(*) FROM step d WHERE d.n < c.n) + 1) + 1) FROM step a;
#> 1 | NULL
#> 2 | 2
#> 3 | 5
#> 5 | 10
#> 8 | 18
#> NULL | NULL

-- The innermost would overflow for 5 and 8, which no outer row asks for.
SELECT n, (SELECT COUNT(*) FROM step b WHERE b.n <= a.n AND 0 < (SELECT MAX(b.n * 2000000000000000000 + c.n) FROM step c WHERE c.n < b.n)) FROM step a WHERE n < 5;
#> 1 | 0
#> 2 | 1
#> 3 | 2
