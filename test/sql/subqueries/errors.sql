CREATE TABLE team (id INT NOT NULL, league INT, target INT);
INSERT INTO team VALUES (1, 10, 2), (2, 10, 0), (3, 20, NULL), (4, NULL, 1), (5, 30, 7);
#> 5 inserted
CREATE TABLE goal (team_id INT, league INT, minute INT NOT NULL, points INT);
INSERT INTO goal VALUES (1, 10, 5, 1), (1, 10, 40, 3), (2, 10, 41, NULL), (3, 20, 7, 2), (NULL, NULL, 90, 1);
#> 5 inserted

-- A second row is an error only for an outer row that asks for it.
SELECT id, (SELECT minute FROM goal WHERE team_id = id) FROM team;
#> ERROR 1242 (21000): Subquery returns more than 1 row
SELECT id, (SELECT minute FROM goal WHERE team_id = id) FROM team WHERE id > 1;
#> 2 | 41
#> 3 | 7
#> 4 | NULL
#> 5 | NULL
SELECT id, IF(id > 1, (SELECT minute FROM goal WHERE team_id = id), 0) FROM team;
#> 1 | 0
#> 2 | 41
#> 3 | 7
#> 4 | NULL
#> 5 | NULL
-- @differs MariaDB runs the innermost query for other teams too
SELECT id FROM team WHERE id > 2 AND EXISTS (SELECT 1 FROM goal a WHERE a.team_id = id AND a.minute = (SELECT b.minute FROM goal b WHERE b.league = a.league));
#> 3

-- Nor do other outer values' rows overflow.
SELECT id, (SELECT SUM(minute * 1000000000000000000) FROM goal WHERE team_id = id) FROM team WHERE id > 2;
#> 3 | 7000000000000000000
#> 4 | NULL
#> 5 | NULL
SELECT id, IF(id > 2, (SELECT MAX(minute * 1000000000000000000) FROM goal WHERE team_id = id), 0) FROM team;
#> 1 | 0
#> 2 | 0
#> 3 | 7000000000000000000
#> 4 | NULL
#> 5 | NULL
SELECT id, (SELECT minute * 1000000000000000000 FROM goal WHERE team_id = id) FROM team WHERE id > 2;
#> 3 | 7000000000000000000
#> 4 | NULL
#> 5 | NULL
SELECT id, (SELECT MAX(minute) * 1000000000000000000 FROM goal WHERE team_id = id) FROM team WHERE id > 2;
#> 3 | 7000000000000000000
#> 4 | NULL
#> 5 | NULL
SELECT id, (SELECT MAX(minute) * 1000000000000000000 FROM goal WHERE team_id = id) FROM team;
#> ERROR 1690 (22003): BIGINT value is out of range in 'multiply'

-- A recursive step takes only subqueries that need no domain.
WITH RECURSIVE chain (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM chain WHERE n < ANY (SELECT points FROM goal WHERE minute > n)) SELECT * FROM chain;
#> 1
#> 2
#> 3
WITH RECURSIVE chain (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM chain WHERE (SELECT SUM(EXP(minute)) FROM goal WHERE team_id = n) > 0) SELECT * FROM chain;
#> 1
#> 2
#> 3
#> 4
-- @quern
WITH RECURSIVE chain (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM chain WHERE (SELECT COUNT(*) FROM goal WHERE team_id > n) > 0) SELECT * FROM chain;
#> ERROR 1235 (42000): Quern does not support a subquery in a recursive step that reads the step's rows other than in equalities
