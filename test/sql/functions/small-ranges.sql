-- A function of a stored column is computed once for each value of its range, also for values that no row has.
-- @quern
CREATE TABLE t AS SELECT IF(number % 2, -1, 1) * (1 + number % 5) AS n, DATE '2023-12-30' + INTERVAL number % 4 * 21 DAY AS day
FROM numbers(20000);

-- @find ranges of numbers taken as dictionaries
EXPLAIN ANALYZE SELECT MONTHNAME(day) AS name, COUNT(*) FROM t GROUP BY name;
#> found: ranges of numbers taken as dictionaries

-- @quern
SELECT MONTHNAME(day) AS name, YEAR(day) AS y, COUNT(*) FROM t GROUP BY name, y;
#> December | 2023 | 5000
#> February | 2024 | 5000
#> January | 2024 | 5000
#> March | 2024 | 5000

-- COT(0) is an error, but no row has 0.
-- @quern
SELECT COUNT(*) FROM t WHERE COT(n) > 0;
#> 10000
