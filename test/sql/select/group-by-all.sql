CREATE TABLE sales (region TEXT, units INT);
INSERT INTO sales VALUES ('north', 5), ('north', 5), ('north', 8), ('south', 2), (NULL, NULL);
#> 5 inserted

-- The keys are the selected expressions that have no aggregate, wherever they stand.
-- @quern
SELECT SUM(units), UPPER(region), units % 2 AS parity, COUNT(*) + 1 FROM sales GROUP BY ALL;
#> 10 | NORTH | 1 | 3
#> 2 | SOUTH | 0 | 2
#> 8 | NORTH | 0 | 2
#> NULL | NULL | NULL | 2
-- @quern
SELECT * FROM sales GROUP BY ALL;
#> NULL | NULL
#> north | 5
#> north | 8
#> south | 2
-- @quern
SELECT region, SUM(units) AS total FROM sales GROUP BY ALL HAVING total > 1 ORDER BY COUNT(*) DESC LIMIT 1;
#> north | 18
-- @quern
SELECT units, units * COUNT(*) FROM sales GROUP BY ALL;
#> 2 | 2
#> 5 | 10
#> 8 | 8
#> NULL | NULL

-- A constant is no key. Without keys there is one group, even of no rows.
-- @quern
SELECT 'total', 2, COUNT(*) FROM sales WHERE units > 100 GROUP BY ALL;
#> total | 2 | 0
-- @quern
SELECT 'total', region, COUNT(*) FROM sales WHERE units > 100 GROUP BY ALL;
#> (no rows)
-- @quern
SELECT 7 FROM sales GROUP BY ALL;
#> 7
-- @quern
SELECT ANY_VALUE(region) FROM sales WHERE units > 2 GROUP BY ALL;
#> north

-- @quern
SELECT region, units + COUNT(*) FROM sales GROUP BY ALL;
#> ERROR 1055 (42000): Expression #2 of SELECT list contains nonaggregated column 'units', which is not in GROUP BY clause; this is incompatible with sql_mode=only_full_group_by
-- @quern
SELECT region FROM sales GROUP BY ALL ORDER BY units;
#> ERROR 1055 (42000): Expression #1 of ORDER BY clause contains nonaggregated column 'units', which is not in GROUP BY clause; this is incompatible with sql_mode=only_full_group_by
SELECT region FROM sales GROUP BY ALL, units;
#> ERROR 1064 (42000): You have an error in your SQL syntax near ', units' at line 1
-- @quern
SELECT region FROM sales GROUP BY ALL WITH ROLLUP;
#> ERROR 1235 (42000): Quern does not support GROUP BY ALL WITH ROLLUP
