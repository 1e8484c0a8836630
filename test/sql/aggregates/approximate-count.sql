-- @quern
SELECT APPROX_COUNT_DISTINCT(number % 7), APPROX_COUNT_DISTINCT(NULLIF(number % 2, 0)), APPROX_COUNT_DISTINCT(NULL), COUNT(*)
FROM numbers(1000);
#> 7 | 1 | 0 | 1000

-- @quern
SELECT number % 2, ABS(APPROX_COUNT_DISTINCT(number) / 100000 - 1) < 0.03,
  ABS(APPROX_COUNT_DISTINCT(CONCAT('visitor ', number % 20000)) / 10000 - 1) < 0.03
FROM numbers(200000) GROUP BY 1;
#> 0 | 1 | 1
#> 1 | 1 | 1

-- @quern
SELECT APPROX_COUNT_DISTINCT(number) FROM numbers(0);
#> 0

-- @quern
SELECT APPROX_COUNT_DISTINCT(number) OVER () FROM numbers(3);
#> ERROR 1235 (42000): Quern does not support APPROX_COUNT_DISTINCT over a window
