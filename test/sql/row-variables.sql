-- := hands a value to the later items of its row, and the variable keeps that of the last row.
CREATE TABLE parts (id INT PRIMARY KEY, kind VARCHAR(10), size INT);

INSERT INTO parts VALUES (1, 'bolt', 4), (2, 'nut', NULL), (3, 'beam', 90);
#> 3 inserted

-- @columns
SELECT id, @twice := size * 2, @twice + 1 AS next, @twice := @twice * 2 AS again FROM parts ORDER BY id;
#> columns: id | @twice := size * 2 | next | again
#> 1 | 8 | 9 | 16
#> 2 | NULL | NULL | NULL
#> 3 | 180 | 181 | 360

SELECT @twice;
#> 360

SELECT id,
  CAST(CASE kind WHEN 'bolt' THEN @code := 1 WHEN 'nut' THEN IF(size IS NULL, @code := 2, @code := 3) ELSE @code := size END AS SIGNED),
  IF(id = 1, @code := -@code, 0), @code
FROM parts ORDER BY id;
#> 1 | 1 | -1 | -1
#> 2 | 2 | 0 | 2
#> 3 | 90 | 0 | 90

SELECT @most := MAX(size), @least := MIN(kind) FROM parts;
#> 90 | beam

SELECT @a := @b := 'x', CONCAT(@a, @b), @most, @least;
#> x | xx | 90 | beam

-- @differs MariaDB reads the variable before it groups, in an order that MySQL leaves undefined
SELECT id % 2 AS odd, @total := SUM(id), @total * 10 FROM parts GROUP BY odd;
#> 0 | 2 | 20
#> 1 | 4 | 40

-- Without a row, nothing is assigned.
SELECT @most := size FROM parts WHERE id = 9;
#> (no rows)

SELECT @most;
#> 90

-- @quern
SELECT @n := @n + 1 FROM parts;
#> ERROR 1235 (42000): Quern does not support the value that @n had before this row assigned it. Use a window function, such as ROW_NUMBER(), or SET

-- @quern
SELECT @n, @n := id FROM parts;
#> ERROR 1235 (42000): Quern does not support the value that @n had before this row assigned it. Use a window function, such as ROW_NUMBER(), or SET

-- @quern
SELECT IF(id = 2, @n := id, 0) FROM parts;
#> ERROR 1235 (42000): Quern does not support the value that @n had before this row assigned it. Use a window function, such as ROW_NUMBER(), or SET

-- @quern
SELECT @n := id FROM parts WHERE @n < 2;
#> ERROR 1235 (42000): Quern does not support the value that @n had before this row assigned it. Use a window function, such as ROW_NUMBER(), or SET

-- @quern
SELECT @n := id, (SELECT @n) FROM parts;
#> ERROR 1235 (42000): Quern does not support the value that @n had before this row assigned it. Use a window function, such as ROW_NUMBER(), or SET

-- @quern
SELECT @n := id, SUM(@n) OVER () FROM parts;
#> ERROR 1235 (42000): Quern does not support the value that @n had before this row assigned it. Use a window function, such as ROW_NUMBER(), or SET

-- @quern
SELECT @n := RAND(), @n FROM parts;
#> ERROR 1235 (42000): Quern does not support a subquery, or a function of chance, in := . Use SET or INTO

-- @quern
SELECT COALESCE(size, @n := id) FROM parts;
#> ERROR 1235 (42000): Quern does not support := in this place. Use SET, SELECT ... INTO or a window function

-- @quern
SELECT DISTINCT CAST(@n := id / 9 AS SIGNED) FROM parts;
#> ERROR 1235 (42000): Quern does not support := in this place. Use SET, SELECT ... INTO or a window function

-- @quern
SELECT * FROM (SELECT @n := 0) AS start;
#> ERROR 1235 (42000): Quern does not support := in this place. Use SET, SELECT ... INTO or a window function

-- @quern
SELECT @n := 1, @n := @n + @n + @n + @n + @n + @n + @n + @n, @n := @n + @n + @n + @n + @n + @n + @n + @n,
  @n := @n + @n + @n + @n + @n + @n + @n + @n, @n := @n + @n + @n + @n + @n + @n + @n + @n,
  @n := @n + @n + @n + @n + @n + @n + @n + @n, @n := @n + @n + @n + @n + @n + @n + @n + @n;
#> ERROR 1104 (42000): The variables of := stand for over 100000 parts: use a derived table

SELECT id := 1 FROM parts;
#> ERROR 1064 (42000): You have an error in your SQL syntax; expected a user variable alone before := near '1 FROM parts' at line 1
