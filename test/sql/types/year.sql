CREATE TABLE years (id INT, y YEAR);

INSERT INTO years VALUES (1, 1901), (2, 2155), (3, 0), (4, '0'), (5, '0000'), (6, 69), (7, '70'), (8, NULL), (9, 1999.6);
#> 9 inserted

SELECT id, y, y + 1, CONCAT(y) FROM years ORDER BY y, id;
#> 8 | NULL | NULL | NULL
#> 3 | 0000 | 1 | 0000
#> 5 | 0000 | 1 | 0000
#> 1 | 1901 | 1902 | 1901
#> 7 | 1970 | 1971 | 1970
#> 4 | 2000 | 2001 | 2000
#> 9 | 2000 | 2001 | 2000
#> 6 | 2069 | 2070 | 2069
#> 2 | 2155 | 2156 | 2155

SELECT id, y = 69, y > 99, y = '70', y IN (0, 2000) FROM years ORDER BY id;
#> 1 | 0 | 0 | 0 | 0
#> 2 | 0 | 1 | 0 | 0
#> 3 | 0 | 0 | 0 | 1
#> 4 | 0 | 1 | 0 | 1
#> 5 | 0 | 0 | 0 | 1
#> 6 | 1 | 1 | 0 | 0
#> 7 | 0 | 0 | 1 | 0
#> 8 | NULL | NULL | NULL | NULL
#> 9 | 0 | 1 | 0 | 1

SELECT MIN(y) + 0, MAX(y), SUM(y), COUNT(DISTINCT y) FROM years;
#> 0 | 2155 | 12095 | 6

INSERT INTO years VALUES (10, 1900);
#> ERROR 1264 (22003): Out of range value for year: '1900' for column 'y' at row 1

INSERT INTO years VALUES (10, 2156);
#> ERROR 1264 (22003): Out of range value for year: '2156' for column 'y' at row 1

INSERT INTO years VALUES (10, -1);
#> ERROR 1264 (22003): Out of range value for year: '-1' for column 'y' at row 1

INSERT INTO years VALUES (10, 'soon');
#> ERROR 1366 (HY000): Incorrect integer value: 'soon' for column 'y' at row 1

-- @differs MariaDB has no cast to YEAR
SELECT CAST(5 AS YEAR), CAST('1979' AS YEAR), CAST(DATE '2024-02-29' AS YEAR), CAST(1900 AS YEAR);
#> 2005 | 1979 | 2024 | NULL

CREATE TABLE zeros (y YEAR);
INSERT INTO zeros VALUES (0), (2000);
#> 2 inserted
SELECT y, y = 0, y = '0', y = '00', y = '0000' FROM zeros;
#> 0000 | 1 | 0 | 0 | 1
#> 2000 | 0 | 1 | 1 | 0
