CREATE TABLE pay (id INT NOT NULL, team VARCHAR(10), amount INT, rate DECIMAL(6,2), day DATE);
INSERT INTO pay VALUES
  (1, 'a', 10, 1.50, '2024-01-30'), (2, 'a', 20, 2.25, '2024-01-31'), (3, 'a', 20, NULL, '2024-02-29'),
  (4, 'a', 45, 4.00, '2024-03-01'), (5, 'b', NULL, 0.10, NULL), (6, 'b', 5, 0.20, '2024-01-01'),
  (7, 'b', 7, 0.20, '2024-01-03'), (8, NULL, 1, 9.99, '2024-01-01');
#> 8 inserted

-- @quern
SELECT team, MEDIAN(amount), MEDIAN(rate), MEDIAN(DISTINCT amount), SUM(amount) FROM pay GROUP BY team;
#> NULL | 1 | 9.99 | 1 | 1
#> a | 20 | 2.25 | 20 | 95
#> b | 6 | 0.2 | 6 | 12

-- @quern
SELECT PERCENTILE_CONT(0.25) WITHIN GROUP (ORDER BY amount), PERCENTILE_CONT(0.25) WITHIN GROUP (ORDER BY amount DESC),
  PERCENTILE_DISC(0) WITHIN GROUP (ORDER BY day), PERCENTILE_DISC(1) WITHIN GROUP (ORDER BY team)
FROM pay;
#> 6 | 20 | 2024-01-01 | b

SELECT id, MEDIAN(id) OVER (PARTITION BY team) + 0e0,
  PERCENTILE_DISC(0.5) WITHIN GROUP (ORDER BY id DESC) OVER (PARTITION BY team), COUNT(*) OVER (PARTITION BY team)
FROM pay;
#> 1 | 2.5 | 3 | 4
#> 2 | 2.5 | 3 | 4
#> 3 | 2.5 | 3 | 4
#> 4 | 2.5 | 3 | 4
#> 5 | 6 | 6 | 3
#> 6 | 6 | 6 | 3
#> 7 | 6 | 6 | 3
#> 8 | 8 | 8 | 1

-- 0.07 * 100 is a little over 7 as a double.
-- @quern
SELECT PERCENTILE_DISC(0.07) WITHIN GROUP (ORDER BY number + 1) FROM numbers(100);
#> 7

-- @quern
SELECT MEDIAN(amount), MEDIAN(NULL) FROM pay WHERE id = 5;
#> NULL | NULL

-- @quern
SELECT PERCENTILE_CONT(1.5) WITHIN GROUP (ORDER BY id) FROM pay;
#> ERROR 1210 (HY000): Incorrect arguments to percentile_cont: the fraction must be a constant from 0 to 1

-- @quern
SELECT MEDIAN(day) FROM pay;
#> ERROR 1235 (42000): Quern does not support MEDIAN or PERCENTILE_CONT of a date; PERCENTILE_DISC takes any type

-- @quern
SELECT MEDIAN(id) OVER (ORDER BY id ROWS 1 PRECEDING) FROM pay;
#> ERROR 1235 (42000): Quern does not support MEDIAN, a percentile or WINDOW_FUNNEL over a frame that is less than its partition

-- Long lists, whose parts come from several threads: rising, falling, with few values, and with runs of one key.
-- @quern
SELECT number DIV 100000 AS part, MEDIAN(number), PERCENTILE_DISC(0.1) WITHIN GROUP (ORDER BY -CAST(number AS SIGNED)),
  MEDIAN(number % 2), PERCENTILE_CONT(0.25) WITHIN GROUP (ORDER BY number * 7919 % 100000 DESC), COUNT(DISTINCT number % 7)
FROM numbers(200000) GROUP BY part;
#> 0 | 49999.5 | -90000 | 0.5 | 74999.25 | 7
#> 1 | 149999.5 | -190000 | 0.5 | 74999.25 | 7

-- A dictionary's entry is listed once for each row that has it.
CREATE TABLE words (word VARCHAR(10));
INSERT INTO words SELECT NULLIF(REPEAT('x', FLOOR(SQRT(number % 100))), '') FROM numbers(20000);
#> 20000 inserted
-- @quern
SELECT MEDIAN(LENGTH(word)), PERCENTILE_DISC(0.1) WITHIN GROUP (ORDER BY LENGTH(word)) FROM words;
#> 7 | 3
