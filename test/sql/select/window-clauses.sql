CREATE TABLE lap (heat INT NOT NULL, runner VARCHAR(5) NOT NULL, seconds INT);
INSERT INTO lap VALUES (1, 'ann', 50), (1, 'bob', 52), (2, 'ann', 49), (2, 'bob', 48), (3, 'ann', 47);
#> 5 inserted

-- Windows see the groups that HAVING leaves.
SELECT heat, SUM(SUM(seconds)) OVER (ORDER BY heat), RANK() OVER (ORDER BY MIN(seconds)) FROM lap GROUP BY heat HAVING heat < 3;
#> 1 | 102 | 2
#> 2 | 199 | 1
SELECT heat, runner, SUM(seconds) OVER (ordered ROWS 1 PRECEDING), LAG(seconds) OVER ordered FROM lap
  WINDOW own AS (PARTITION BY runner), ordered AS (own ORDER BY heat);
#> 1 | ann | 50 | NULL
#> 1 | bob | 52 | NULL
#> 2 | ann | 99 | 50
#> 2 | bob | 100 | 52
#> 3 | ann | 96 | 49
SELECT DISTINCT runner, COUNT(*) OVER (PARTITION BY runner) FROM lap;
#> ann | 3
#> bob | 2
SELECT runner FROM lap ORDER BY ROW_NUMBER() OVER (ORDER BY seconds) LIMIT 2;
#> ann
#> bob
SELECT -seconds AS speed, RANK() OVER (ORDER BY speed), MAX((SELECT MIN(heat) FROM lap l WHERE l.seconds < lap.seconds)) OVER () FROM lap;
#> -47 | 5 | 3
#> -48 | 4 | 3
#> -49 | 3 | 3
#> -50 | 2 | 3
#> -52 | 1 | 3

-- QUALIFY filters after every window has seen all rows.
-- @quern
SELECT heat, runner, COUNT(*) OVER () FROM lap QUALIFY ROW_NUMBER() OVER (PARTITION BY heat ORDER BY seconds) = 1;
#> 1 | ann | 5
#> 2 | bob | 5
#> 3 | ann | 5
-- @quern
SELECT runner, RANK() OVER (ORDER BY MIN(seconds)) AS place FROM lap GROUP BY ALL QUALIFY place = 1;
#> ann | 1
