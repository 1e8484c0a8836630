CREATE TABLE a (n INT);
INSERT INTO a VALUES (1), (1), (1), (2), (2), (NULL), (NULL);
#> 7 inserted
CREATE TABLE b (n DECIMAL(3, 1));
INSERT INTO b VALUES (1), (1), (2.5), (NULL);
#> 4 inserted

SELECT n FROM a UNION SELECT n FROM b;
#> 1.0
#> 2.0
#> 2.5
#> NULL
SELECT n FROM a INTERSECT SELECT n FROM b;
#> 1.0
#> NULL
SELECT n FROM a EXCEPT SELECT n FROM b;
#> 2.0
SELECT n FROM a INTERSECT ALL SELECT n FROM b;
#> 1.0
#> 1.0
#> NULL
SELECT n FROM a EXCEPT ALL SELECT n FROM b;
#> 1.0
#> 2.0
#> 2.0
#> NULL

-- A DISTINCT removes the duplicates of all that is before it, and INTERSECT binds more tightly than the others.
SELECT 1 UNION ALL SELECT 1 UNION SELECT 2 UNION ALL SELECT 2;
#> 1
#> 2
#> 2
SELECT 1 UNION SELECT 2 INTERSECT SELECT 3;
#> 1
(SELECT 1 UNION SELECT 2) INTERSECT SELECT 2;
#> 2

-- The first query names the columns, and all decide their types.
-- @columns
SELECT 1 AS x, NULL AS y, DATE '2024-01-31' AS z UNION ALL SELECT 'one', 2.5, TIMESTAMP '2024-02-01 10:00:00' ORDER BY x DESC;
#> columns: x | y | z
#> one | 2.5 | 2024-02-01 10:00:00
#> 1 | NULL | 2024-01-31 00:00:00
SELECT 'a' COLLATE utf8mb4_general_ci INTERSECT SELECT 'a ' EXCEPT SELECT 'A';
#> (no rows)
(SELECT n FROM a ORDER BY n DESC LIMIT 1) UNION ALL (SELECT n FROM b ORDER BY n DESC LIMIT 2) ORDER BY -n LIMIT 2;
#> 2.5
#> 2.0
SELECT * FROM ((SELECT 1 AS x) UNION (SELECT 2)) u;
#> 1
#> 2

-- @differs MariaDB has no TABLE statement
TABLE b EXCEPT VALUES ROW(1), ROW(NULL);
#> 2.5
-- @differs MariaDB's VALUES has no ROW
-- @columns
VALUES ROW(1, 'a'), ROW(2.5, NULL) ORDER BY column_0 DESC;
#> columns: column_0 | column_1
#> 2.5 | NULL
#> 1.0 | a
-- @differs MariaDB's VALUES has no ROW
SELECT y FROM (VALUES ROW(1), ROW((SELECT MAX(n) FROM a))) v (y);
#> 1
#> 2

SELECT 1 UNION SELECT 1, 2;
#> ERROR 1222 (21000): The used SELECT statements have a different number of columns
SELECT n FROM a UNION SELECT n FROM b ORDER BY MAX(n);
#> ERROR 3028 (HY000): Expression #1 of ORDER BY contains aggregate function and applies to a set operation
SELECT 1 AS x UNION SELECT n FROM b ORDER BY n;
#> ERROR 1054 (42S22): Unknown column 'n' in 'order clause'
