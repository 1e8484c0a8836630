-- A LIMIT that has its rows stops the steps before it. Those after it still give all that they make of these rows.
CREATE TABLE digit (n INT);
INSERT INTO digit VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
#> 10 inserted

-- @quern
SELECT n, COUNT(*) FROM (SELECT n FROM digit ORDER BY n LIMIT 2) AS lowest GROUP BY ROLLUP (n);
#> 0 | 1
#> 1 | 1
#> NULL | 2

SET disabled_optimizations = 'all';

-- @quern
SELECT n, COUNT(*) FROM (SELECT n FROM digit ORDER BY n LIMIT 2) AS lowest GROUP BY ROLLUP (n);
#> 0 | 1
#> 1 | 1
#> NULL | 2

-- The matches fill several batches.
-- @quern
SELECT COUNT(*) FROM (SELECT n FROM digit ORDER BY n LIMIT 2) AS lowest JOIN numbers(50000) ON n = number % 2;
#> 50000

-- @quern
SELECT COUNT(*) FROM (SELECT n FROM digit LIMIT 3) AS some_digits CROSS JOIN numbers(50000);
#> 150000
