CREATE TABLE sales (id INT, region TEXT, units INT);
INSERT INTO sales VALUES (1, 'north', 5), (2, 'north', 7), (3, 'south', 2), (4, NULL, NULL);
#> 4 inserted

-- @columns
WITH totals AS (SELECT region, SUM(units) AS total FROM sales GROUP BY region) SELECT * FROM totals WHERE totals.total > 2;
#> columns: region | total
#> north | 12
-- @columns
WITH totals (place, total) AS (SELECT region, SUM(units) FROM sales GROUP BY region) SELECT t.* FROM totals AS t ORDER BY t.total;
#> columns: place | total
#> NULL | NULL
#> south | 2
#> north | 12
WITH a AS (SELECT id, units * 2 AS doubled FROM sales), b AS (SELECT * FROM a WHERE doubled > 4), unused AS (SELECT 1) SELECT SUM(doubled) FROM b;
#> 24
WITH top AS (SELECT id FROM sales ORDER BY id DESC LIMIT 2) SELECT id FROM top WHERE id < 4;
#> 3

-- A definition sees only those before it. Its own name, and one with a database, mean the stored table.
WITH sales AS (SELECT id + 10 AS id FROM sales WHERE id < 3) SELECT id FROM sales;
#> 11
#> 12
WITH sales AS (SELECT 0 AS id) SELECT MAX(id) FROM script.sales;
#> 4
WITH a AS (SELECT MAX(id) AS id FROM sales), sales AS (SELECT id + 1 AS id FROM a) SELECT id FROM sales;
#> 5
WITH a AS (SELECT * FROM b), b AS (SELECT 1) SELECT * FROM a;
#> ERROR 1146 (42S02): Table 'script.b' doesn't exist
WITH a AS (SELECT * FROM a) SELECT * FROM a;
#> ERROR 1146 (42S02): Table 'script.a' doesn't exist

-- An inner definition hides an outer one, but not from the outer definitions.
WITH a AS (SELECT 1 AS n) SELECT * FROM (SELECT n + 1 AS n FROM a) AS d;
#> 2
WITH a AS (SELECT 1 AS n) SELECT * FROM (WITH a AS (SELECT 2 AS n) SELECT n FROM a) AS d;
#> 2
WITH a AS (SELECT 1 AS n), b AS (SELECT n FROM a) SELECT * FROM (WITH a AS (SELECT 2 AS n) SELECT n FROM b) AS d;
#> 1
WITH a AS (WITH b AS (SELECT 3 AS n) SELECT n FROM b) SELECT n FROM a;
#> 3
WITH a AS (WITH b AS (SELECT 3 AS n) SELECT n FROM b) SELECT n FROM b;
#> ERROR 1146 (42S02): Table 'script.b' doesn't exist
WITH a AS (SELECT id FROM sales) (SELECT id FROM a ORDER BY id LIMIT 3) ORDER BY id DESC LIMIT 2;
#> 3
#> 2
-- @differs It takes no WITH inside these parentheses
WITH a AS (SELECT 1 AS n) (WITH a AS (SELECT n + 1 AS n FROM a) SELECT n FROM a);
#> 2

CREATE TABLE copied (id INT);
INSERT INTO copied WITH a AS (SELECT id FROM sales WHERE units > 2) SELECT id FROM a;
#> 2 inserted
INSERT INTO copied (id) WITH copied AS (SELECT 9) SELECT * FROM copied;
#> 1 inserted
SELECT id FROM copied;
#> 1
#> 2
#> 9
-- @find Scan
EXPLAIN WITH a AS (SELECT id FROM sales) SELECT id FROM a;
#> found: Scan

WITH a AS (SELECT id FROM sales) SELECT units FROM a;
#> ERROR 1054 (42S22): Unknown column 'units' in 'field list'
WITH a AS (SELECT id FROM sales) SELECT a.id FROM a AS renamed;
#> ERROR 1054 (42S22): Unknown column 'a.id' in 'field list'
WITH a (n, n) AS (SELECT 1, 2) SELECT * FROM a;
#> ERROR 1060 (42S21): Duplicate column name 'n'
WITH a AS (SELECT 1) WITH b AS (SELECT 2) SELECT 3;
#> ERROR 1064 (42000): You have an error in your SQL syntax; expected SELECT near 'WITH b AS (SELECT 2) SELECT 3' at line 1
-- @differs Its error has a number of its own
WITH a (m, n) AS (SELECT 1) SELECT * FROM a;
#> ERROR 1353 (HY000): A list of column names and its SELECT differ in length
-- @differs Its error has a number of its own
WITH a AS (SELECT 1), a AS (SELECT 2) SELECT * FROM a;
#> ERROR 1064 (42000): You have an error in your SQL syntax; WITH already has a table of this name near 'a AS (SELECT 2) SELECT * FROM a' at line 1
WITH RECURSIVE a AS (SELECT 1) SELECT * FROM a;
#> 1
