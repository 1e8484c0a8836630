CREATE TABLE road (source INT NOT NULL, target INT NOT NULL);
INSERT INTO road VALUES (1, 2), (2, 3), (3, 1), (3, 4), (5, 6);
#> 5 inserted

WITH RECURSIVE f (n, a, b) AS (SELECT 1, 0, 1 UNION ALL SELECT n + 1, b, a + b FROM f WHERE n < 20) SELECT MAX(a) FROM f;
#> 4181

-- Without ALL, a cycle ends.
WITH RECURSIVE reach AS (SELECT 1 AS town UNION SELECT target FROM road JOIN reach ON source = town) SELECT * FROM reach;
#> 1
#> 2
#> 3
#> 4
WITH RECURSIVE near AS (
  SELECT 4 AS town UNION SELECT 6
  UNION SELECT source FROM near, road WHERE target = town
  UNION SELECT town + 10 FROM near WHERE town = 5
) SELECT COUNT(*), SUM(x.town) FROM near x JOIN near y USING (town);
#> 7 | 36

-- The first query decides the types.
WITH RECURSIVE t AS (SELECT CAST('a' AS CHAR(3)) AS s, 1.0 AS n UNION ALL SELECT CONCAT(s, 'b'), n + 0.26 FROM t WHERE n < 1.5) SELECT * FROM t;
#> a | 1.0
#> ab | 1.3
#> abb | 1.6
-- @differs MariaDB cuts the text short
WITH RECURSIVE t AS (SELECT CAST('a' AS CHAR(2)) AS s UNION ALL SELECT CONCAT(s, 'b') FROM t) SELECT * FROM t;
#> ERROR 1406 (22001): Data too long for varchar(2): 'abb'

-- @differs MariaDB stops without an error
WITH RECURSIVE t AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM t) SELECT COUNT(*) FROM t;
#> ERROR 3636 (HY000): Recursive query aborted after 1001 iterations. Try increasing @@cte_max_recursion_depth to a larger value
-- @differs MariaDB has no LIMIT here
WITH RECURSIVE t AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM t LIMIT 3) SELECT * FROM t;
#> 1
#> 2
#> 3

-- A query that is named twice has one value for both.
-- @differs MariaDB runs the query for each use
WITH r AS (SELECT UUID() AS u FROM road) SELECT COUNT(*) FROM r x JOIN r y USING (u);
#> 5
-- @differs MariaDB's WITH cannot read an enclosing query
SELECT source, (WITH o AS (SELECT COUNT(*) AS n FROM road r WHERE r.source = road.source) SELECT n + (SELECT n FROM o) FROM o) FROM road;
#> 1 | 2
#> 2 | 2
#> 3 | 4
#> 3 | 4
#> 5 | 2
