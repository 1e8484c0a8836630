CREATE TABLE shop (id INT PRIMARY KEY, town VARCHAR(10), size INT);
INSERT INTO shop VALUES (1, 'Oslo', 10), (2, 'Bern', NULL), (3, 'Oslo', 30);
#> 3 inserted
CREATE TABLE sale (shop INT, units BIGINT);
INSERT INTO sale VALUES (1, 5), (1, 7), (1, NULL), (2, 1), (NULL, 2), (9, 9223372036854775807);
#> 6 inserted

-- A condition of the join drops matches, and one above it drops rows.
SELECT id, units FROM shop LEFT JOIN sale ON shop = id AND town = 'Bern';
#> 1 | NULL
#> 2 | 1
#> 3 | NULL
SELECT id, units FROM shop LEFT JOIN sale ON shop = id AND units > 5;
#> 1 | 7
#> 2 | NULL
#> 3 | NULL
SELECT id, units FROM shop LEFT JOIN sale ON shop = id WHERE units > 5;
#> 1 | 7
SELECT id, shop FROM shop LEFT JOIN sale ON shop = id WHERE units IS NULL;
#> 1 | 1
#> 3 | NULL
SELECT id, units FROM shop LEFT JOIN sale ON shop = id WHERE NOT (units > 0 AND id < 3);
#> 3 | NULL
SELECT id, units FROM shop LEFT JOIN sale ON shop = id WHERE COALESCE(units, 7) = 7;
#> 1 | 7
#> 1 | NULL
#> 3 | NULL

-- The row that would overflow has no match.
-- @differs MariaDB tests the condition before the join, and fails
SELECT id, units FROM shop JOIN sale ON shop = id WHERE units + 1 > 6;
#> 1 | 7

-- A column without NULLs gets some from the join.
SELECT COUNT(*), COUNT(id) FROM sale LEFT JOIN shop ON shop = id;
#> 6 | 4
SELECT size FROM shop WHERE size NOT IN (SELECT id FROM sale LEFT JOIN shop ON shop = id);
#> (no rows)

-- An OR over two tables.
SELECT id, units FROM shop, sale WHERE (shop = id AND town = 'Oslo' AND units = 5) OR (shop = id AND units = 1);
#> 1 | 5
#> 2 | 1
SELECT id, units FROM shop LEFT JOIN sale ON (id = 1 AND units = 5) OR (id = 2 AND units = 7);
#> 1 | 5
#> 2 | 7
#> 3 | NULL
SELECT id, units FROM shop, sale WHERE (id = 1 AND units BETWEEN 2 AND 7) OR (id = 2 AND units BETWEEN 1 AND 3);
#> 1 | 2
#> 1 | 5
#> 1 | 7
#> 2 | 1
#> 2 | 2

-- A constant crosses an outer join only towards the side that gets NULLs.
SELECT id, units FROM shop LEFT JOIN sale ON shop = id WHERE id >= 2;
#> 2 | 1
#> 3 | NULL
SELECT id, units FROM shop LEFT JOIN sale ON shop = id AND shop = 2;
#> 1 | NULL
#> 2 | 1
#> 3 | NULL

-- A derived table's constant is NULL in a row without a match.
SELECT id, one FROM shop LEFT JOIN (SELECT shop, 1 AS one FROM sale JOIN shop ON shop = id WHERE units = 1) AS d ON shop = id;
#> 1 | NULL
#> 2 | 1
#> 3 | NULL

-- Nothing matches.
SELECT id, units FROM shop LEFT JOIN sale ON FALSE;
#> 1 | NULL
#> 2 | NULL
#> 3 | NULL
SELECT id, size IN (SELECT units FROM sale WHERE FALSE) FROM shop;
#> 1 | 0
#> 2 | 0
#> 3 | 0
SELECT COUNT(*) FROM shop JOIN (SELECT * FROM sale LIMIT 0) AS d ON shop = id;
#> 0

-- A join on a unique key changes no count, and one on another column does.
SELECT COUNT(*) FROM sale LEFT JOIN shop ON shop = id;
#> 6
SELECT COUNT(*) FROM shop LEFT JOIN sale ON shop = id;
#> 5

-- @find early_aggregation
EXPLAIN SELECT id, COUNT(*), COUNT(units), SUM(units), MIN(units) FROM shop LEFT JOIN sale ON shop = id GROUP BY id;
#> found: early_aggregation
SELECT id, COUNT(*), COUNT(units), SUM(units), MIN(units) FROM shop LEFT JOIN sale ON shop = id GROUP BY id;
#> 1 | 3 | 2 | 12 | 5
#> 2 | 1 | 1 | 1 | 1
#> 3 | 1 | 0 | NULL | NULL

-- @find determined_keys
EXPLAIN SELECT id, town, size, SUM(units) FROM shop JOIN sale ON shop = id GROUP BY id, town, size;
#> found: determined_keys
SELECT id, town, size, SUM(units) FROM shop JOIN sale ON shop = id GROUP BY id, town, size;
#> 1 | Oslo | 10 | 12
#> 2 | Bern | NULL | 1

-- The group of NULL and the rows without a match agree on the key, and differ.
SELECT DISTINCT shop, n FROM shop LEFT JOIN (SELECT shop, SUM(units) AS n FROM sale GROUP BY shop) AS d ON n = id;
#> 2 | 1
#> NULL | 2
#> NULL | NULL

-- Limits.
SELECT id, units FROM shop LEFT JOIN sale ON shop = id AND units < 6 ORDER BY id DESC LIMIT 1, 1;
#> 2 | 1
SELECT units FROM sale UNION ALL SELECT size FROM shop ORDER BY units DESC LIMIT 1, 2;
#> 30
#> 10

-- A condition passes a window only on its partition keys, and a ROLLUP not on its keys.
SELECT * FROM (SELECT shop, units, COUNT(*) OVER (PARTITION BY shop) AS n FROM sale) AS d WHERE shop = 1 AND units > 5;
#> 1 | 7 | 3
SELECT * FROM (SELECT town, COUNT(*) AS n FROM shop GROUP BY town WITH ROLLUP) AS d WHERE town IS NULL;
#> NULL | 3
