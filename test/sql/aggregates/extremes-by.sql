CREATE TABLE pay (id INT NOT NULL, team VARCHAR(10), amount INT, rate DECIMAL(6,2), day DATE);
INSERT INTO pay VALUES
  (1, 'a', 10, 1.50, '2024-01-30'), (2, 'a', 20, 2.25, '2024-01-31'), (3, 'a', 20, NULL, '2024-02-29'),
  (4, 'a', 45, 4.00, '2024-03-01'), (5, 'b', NULL, 0.10, NULL), (6, 'b', 5, 0.20, '2024-01-01'),
  (7, 'b', 7, 0.20, '2024-01-03'), (8, NULL, 1, 9.99, '2024-01-01');
#> 8 inserted

-- @quern
SELECT team, MIN_BY(id, amount), MAX_BY(day, amount), MAX_BY(rate * 1e0, -id), MIN_BY(CONCAT('#', id), day) FROM pay GROUP BY team;
#> NULL | 8 | 2024-01-01 | 9.99 | #8
#> a | 1 | 2024-03-01 | 1.5 | #1
#> b | 6 | 2024-01-03 | 0.1 | #6

-- The value may be NULL. A row without a key is skipped.
-- @quern
SELECT MAX_BY(team, rate), MAX_BY(amount, -rate), MIN_BY(id, NULL), MAX_BY(id / 3, CAST(-id AS DECIMAL(50, 2))) FROM pay;
#> NULL | NULL | NULL | 0.3333

-- A key sorts before the longer ones that it begins, whatever the values are.
-- @quern
SELECT MIN_BY(v, k), MAX_BY(v, k) FROM (SELECT 'a' AS k, 'z' AS v UNION ALL SELECT 'a\0', 'y' UNION ALL SELECT 'a\0\0', '') AS keyed;
#> z | ''

-- @quern
SELECT id, MAX_BY(id, rate) OVER (ORDER BY id ROWS 1 PRECEDING) FROM pay WHERE id < 7;
#> 1 | 1
#> 2 | 2
#> 3 | 2
#> 4 | 4
#> 5 | 4
#> 6 | 6

-- It needs no sort.
-- @find aggregates: MAX_BY(id, amount)
EXPLAIN SELECT MAX_BY(id, amount) FROM pay;
#> found: aggregates: MAX_BY(id, amount)

-- Keys that rise with the rows, and keys that differ only after their first eight bytes.
-- @quern
SELECT number % 2 AS odd, MIN_BY(CONCAT('v', number), number), MAX_BY(CONCAT('v', number), number),
  MIN_BY(number, CONCAT('the same ', number + 5)), MAX_BY(number, CONCAT('the same ', number))
FROM numbers(20000) GROUP BY odd;
#> 0 | v0 | v19998 | 9996 | 9998
#> 1 | v1 | v19999 | 5 | 9999
