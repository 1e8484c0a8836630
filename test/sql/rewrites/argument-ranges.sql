-- A condition on a function of a column implies limits on that column.
CREATE TABLE t (at DATETIME, n INT);
INSERT INTO t VALUES ('2023-03-15 12:00:00', -7), ('2024-02-29 23:59:59', -1), ('2024-03-01 00:00:00', 0),
  ('2024-03-31 23:59:59', 9), ('2024-04-01 00:00:00', 10), ('2025-03-01 00:00:00', 25), (NULL, NULL);
#> 7 inserted

-- @find argument_ranges
EXPLAIN SELECT n FROM t WHERE DATE(at) = '2024-03-01';
#> found: argument_ranges

SELECT n FROM t WHERE DATE(at) = '2024-03-01';
#> 0

SELECT n FROM t WHERE MONTH(at) = 3 AND YEAR(at) = 2024;
#> 0
#> 9

SELECT n FROM t WHERE MONTH(at) = 3;
#> -7
#> 0
#> 25
#> 9

SELECT n FROM t WHERE YEAR(at) IN (2023, 2025);
#> -7
#> 25

SELECT n FROM t WHERE YEAR(at) * 100 + MONTH(at) BETWEEN 202402 AND 202403;
#> -1
#> 0
#> 9

SELECT n FROM t WHERE YEAR(at) > 2025;
#> (no rows)

SELECT n FROM t WHERE n DIV 10 = 0;
#> -1
#> -7
#> 0
#> 9

SELECT n FROM t WHERE 5 - n < -4;
#> 10
#> 25

SELECT n FROM t WHERE COALESCE(YEAR(at), 2025) = 2025;
#> 25
#> NULL
