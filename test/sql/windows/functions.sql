CREATE TABLE pay (id INT NOT NULL, team VARCHAR(10), amount INT, rate DECIMAL(6,2), day DATE);
INSERT INTO pay VALUES
  (1, 'a', 10, 1.50, '2024-01-30'), (2, 'a', 20, 2.25, '2024-01-31'), (3, 'a', 20, NULL, '2024-02-29'),
  (4, 'a', 45, 4.00, '2024-03-01'), (5, 'b', NULL, 0.10, NULL), (6, 'b', 5, 0.20, '2024-01-01'),
  (7, 'b', 7, 0.20, '2024-01-03'), (8, NULL, 1, 9.99, '2024-01-01');
#> 8 inserted

SELECT id, ROW_NUMBER() OVER (PARTITION BY team ORDER BY amount, id), RANK() OVER w, DENSE_RANK() OVER w
FROM pay WINDOW w AS (PARTITION BY team ORDER BY amount);
#> 1 | 1 | 1 | 1
#> 2 | 2 | 2 | 2
#> 3 | 3 | 2 | 2
#> 4 | 4 | 4 | 3
#> 5 | 1 | 1 | 1
#> 6 | 2 | 2 | 2
#> 7 | 3 | 3 | 3
#> 8 | 1 | 1 | 1

SELECT id, ROUND(PERCENT_RANK() OVER w * 100) + 0e0, ROUND(CUME_DIST() OVER w * 100) + 0e0
FROM pay WINDOW w AS (PARTITION BY team ORDER BY amount DESC);
#> 1 | 100 | 100
#> 2 | 33 | 75
#> 3 | 33 | 75
#> 4 | 0 | 25
#> 5 | 100 | 100
#> 6 | 50 | 67
#> 7 | 0 | 33
#> 8 | 0 | 100

-- The first parts take the rows that are left over.
SELECT id, NTILE(3) OVER (ORDER BY id), NTILE(100) OVER (ORDER BY id), NTILE(1) OVER (ORDER BY id) FROM pay;
#> 1 | 1 | 1 | 1
#> 2 | 1 | 2 | 1
#> 3 | 1 | 3 | 1
#> 4 | 2 | 4 | 1
#> 5 | 2 | 5 | 1
#> 6 | 2 | 6 | 1
#> 7 | 3 | 7 | 1
#> 8 | 3 | 8 | 1

SELECT id, LAG(amount) OVER w, LEAD(team, 2) OVER w, LAG(day, 0) OVER w FROM pay WINDOW w AS (ORDER BY id);
#> 1 | NULL | a | 2024-01-30
#> 2 | 10 | a | 2024-01-31
#> 3 | 20 | b | 2024-02-29
#> 4 | 20 | b | 2024-03-01
#> 5 | 45 | b | NULL
#> 6 | NULL | NULL | 2024-01-01
#> 7 | 5 | NULL | 2024-01-03
#> 8 | 7 | NULL | 2024-01-01

-- The default stands in for a missing row, not for a NULL.
-- @differs MariaDB's LAG takes no default
SELECT id, LAG(amount, 1, -1) OVER w, LEAD(amount, 1, rate) OVER w, LEAD(id, 18446744073709551615, 'none') OVER w
FROM pay WINDOW w AS (PARTITION BY team ORDER BY id);
#> 1 | -1 | 20.00 | none
#> 2 | 10 | 20.00 | none
#> 3 | 20 | 45.00 | none
#> 4 | 20 | 4.00 | none
#> 5 | -1 | 5.00 | none
#> 6 | NULL | 7.00 | none
#> 7 | 5 | 0.20 | none
#> 8 | -1 | 9.99 | none

SELECT id, FIRST_VALUE(amount) OVER w, LAST_VALUE(amount) OVER w, NTH_VALUE(amount, 3) OVER w
FROM pay WINDOW w AS (PARTITION BY team ORDER BY amount);
#> 1 | 10 | 10 | NULL
#> 2 | 10 | 20 | 20
#> 3 | 10 | 20 | 20
#> 4 | 10 | 45 | 20
#> 5 | NULL | NULL | NULL
#> 6 | NULL | 5 | NULL
#> 7 | NULL | 7 | 7
#> 8 | 1 | 1 | NULL

SELECT team, SUM(amount), RANK() OVER (ORDER BY SUM(amount) DESC), SUM(SUM(amount)) OVER () FROM pay GROUP BY team;
#> NULL | 1 | 3 | 108
#> a | 95 | 1 | 108
#> b | 12 | 2 | 108

SELECT ROW_NUMBER() OVER (), COUNT(*) OVER ();
#> 1 | 1

SELECT id, RANK() OVER (ORDER BY id) FROM pay WHERE amount > 1000;
#> (no rows)

-- @differs MariaDB has an error of its own
SELECT NTILE(0) OVER () FROM pay;
#> ERROR 1210 (HY000): Incorrect arguments to ntile: it takes a constant integer of at least 1

-- @differs MariaDB takes any expression
SELECT LAG(id, id) OVER (ORDER BY id) FROM pay;
#> ERROR 1210 (HY000): Incorrect arguments to lag: it takes a constant integer of at least 0
