CREATE TABLE sales (id INT NOT NULL, city VARCHAR(20), units INT, size ENUM('small', 'large'));
INSERT INTO sales VALUES (1, 'Oslo', 3, 'large'), (2, 'Lima', 1, 'small'), (3, NULL, 3, NULL);
#> 3 inserted
INSERT INTO sales VALUES (4, 'Oslo', NULL, 'small'), (5, 'Pune', 5, 'large');
#> 2 inserted

-- @quern
SELECT id, units FROM sales ORDER BY 2 NULLS LAST, city DESC NULLS FIRST;
#> 2 | 1
#> 3 | 3
#> 1 | 3
#> 5 | 5
#> 4 | NULL

-- @quern
SELECT DISTINCT city FROM sales ORDER BY city DESC NULLS FIRST LIMIT 2;
#> NULL
#> Pune

-- @quern
SELECT units FROM sales UNION SELECT 2 ORDER BY units DESC NULLS LAST;
#> 5
#> 3
#> 2
#> 1
#> NULL

-- @quern
SELECT size, COUNT(*) FROM sales WHERE size IS NOT NULL GROUP BY ROLLUP(size) ORDER BY size NULLS LAST;
#> small | 2
#> large | 2
#> NULL | 4

-- @quern
SELECT id, RANK() OVER w, SUM(id) OVER w FROM sales WINDOW w AS (ORDER BY units NULLS LAST);
#> 1 | 2 | 6
#> 2 | 1 | 2
#> 3 | 2 | 6
#> 4 | 5 | 15
#> 5 | 4 | 11

-- @quern
SELECT GROUP_CONCAT(id ORDER BY units NULLS LAST, id), GROUP_CONCAT(DISTINCT units ORDER BY 1 DESC NULLS FIRST) FROM sales;
#> 2,1,3,5,4 | 5,3,1

-- @quern
SELECT SUM(id) OVER (ORDER BY units NULLS LAST RANGE 1 PRECEDING) FROM sales;
#> ERROR 1235 (42000): Quern does not support a RANGE offset with ASC NULLS LAST or DESC NULLS FIRST

-- @quern
SELECT COUNT(*) FILTER (WHERE units > 1), COUNT(DISTINCT units) FILTER (WHERE id < 5), SUM(units) FILTER (WHERE id > 9),
  GROUP_CONCAT(id, city ORDER BY id SEPARATOR '+') FILTER (WHERE units = 3 OR id = 2),
  PERCENTILE_DISC(1) WITHIN GROUP (ORDER BY units) FILTER (WHERE id < 5), SUM(size) FILTER (WHERE id < 3)
FROM sales;
#> 3 | 2 | NULL | 1Oslo+2Lima | 3 | 3

-- @quern
SELECT id, SUM(units) FILTER (WHERE city IN (SELECT 'Oslo' UNION SELECT 'Pune')) OVER (ORDER BY id) FROM sales;
#> 1 | 3
#> 2 | 3
#> 3 | 3
#> 4 | 3
#> 5 | 8

-- It lists NULLs too, so a NULL cannot stand for a rejected row.
-- @quern
SELECT JSON_ARRAYAGG(units) FILTER (WHERE id > 1) FROM sales;
#> ERROR 1235 (42000): Quern does not support FILTER after json_arrayagg

SELECT {d '2024-02-28'} + INTERVAL 1 DAY, {t '10:00:00'}, {ts '2024-01-01 10:00:00'}, {fn CONCAT({fn UCASE('a')}, 'b')};
#> 2024-02-29 | 10:00:00 | 2024-01-01 10:00:00 | Ab

SELECT a.id, b.id FROM { OJ sales a LEFT OUTER JOIN sales b ON a.id = b.units } WHERE a.id < 3;
#> 1 | 2
#> 2 | NULL
