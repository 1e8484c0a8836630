CREATE TABLE team (id INT NOT NULL, league INT, target INT);
INSERT INTO team VALUES (1, 10, 2), (2, 10, 0), (3, 20, NULL), (4, NULL, 1), (5, 30, 7);
#> 5 inserted
CREATE TABLE goal (team_id INT, league INT, minute INT NOT NULL, points INT);
INSERT INTO goal VALUES (1, 10, 5, 1), (1, 10, 40, 3), (2, 10, 41, NULL), (3, 20, 7, 2), (NULL, NULL, 90, 1);
#> 5 inserted

-- An outer row without inner rows gets the aggregate of no rows, and whatever is computed from that.
SELECT id, (SELECT COUNT(*) FROM goal WHERE team_id = id), (SELECT COALESCE(SUM(points), -1) + id FROM goal WHERE team_id = id), (SELECT BIT_AND(minute) FROM goal WHERE team_id = id) FROM team;
#> 1 | 2 | 5 | 0
#> 2 | 1 | 1 | 41
#> 3 | 1 | 5 | 7
#> 4 | 0 | 3 | 18446744073709551615
#> 5 | 0 | 4 | 18446744073709551615
SELECT id FROM team WHERE (SELECT COUNT(points) FROM goal WHERE team_id = id) = 0;
#> 2
#> 4
#> 5

-- HAVING can remove that row, and with GROUP BY there is none.
SELECT id, (SELECT COUNT(*) FROM goal WHERE team_id = id HAVING COUNT(*) <> 1), (SELECT COUNT(*) FROM goal WHERE team_id = id GROUP BY team_id) FROM team;
#> 1 | 2 | 2
#> 2 | NULL | 1
#> 3 | NULL | 1
#> 4 | 0 | NULL
#> 5 | 0 | NULL
SELECT id, EXISTS (SELECT MAX(points) FROM goal WHERE team_id = id), target IN (SELECT COUNT(*) FROM goal WHERE team_id = id) FROM team;
#> 1 | 1 | 1
#> 2 | 1 | 0
#> 3 | 1 | NULL
#> 4 | 1 | 0
#> 5 | 1 | 0

-- NULL is an outer value like any other.
SELECT id, (SELECT SUM(minute) FROM goal WHERE goal.league <=> team.league), (SELECT COUNT(*) FROM goal WHERE points > target OR target IS NULL) FROM team;
#> 1 | 86 | 1
#> 2 | 86 | 4
#> 3 | 7 | 5
#> 4 | 90 | 2
#> 5 | NULL | 0

-- What a subquery computes from the outer row is NULL where it has no row.
SELECT id, (SELECT COALESCE(points, id) + minute FROM goal WHERE team_id = id AND minute > 6), (SELECT id), (SELECT id + 1 FROM DUAL WHERE target > 0) FROM team;
#> 1 | 43 | 1 | 2
#> 2 | 43 | 2 | NULL
#> 3 | 9 | 3 | NULL
#> 4 | NULL | 4 | 5
#> 5 | NULL | 5 | 6

-- LIMIT counts each outer row's own rows.
SELECT id, (SELECT minute FROM goal WHERE goal.league = team.league ORDER BY minute DESC LIMIT 1 OFFSET 1), (SELECT minute FROM goal WHERE minute > id * 2 ORDER BY ABS(minute - id * 15), minute LIMIT 1) FROM team;
#> 1 | 40 | 7
#> 2 | 40 | 40
#> 3 | NULL | 41
#> 4 | NULL | 41
#> 5 | NULL | 90

-- So do unions, windows and outer joins.
SELECT id, 3 IN (SELECT points FROM goal WHERE team_id = id UNION SELECT id), (SELECT SUM(minute) OVER () FROM goal WHERE team_id <= id LIMIT 1) FROM team;
#> 1 | 1 | 45
#> 2 | NULL | 86
#> 3 | 1 | 93
#> 4 | 0 | 93
#> 5 | 0 | 93
SELECT id, (SELECT COUNT(b.minute) * 10 + COUNT(*) FROM goal a LEFT JOIN goal b ON b.minute > a.minute AND b.team_id = id) FROM team;
#> 1 | 25
#> 2 | 35
#> 3 | 15
#> 4 | 5
#> 5 | 5

-- The innermost query reads both of those around it.
SELECT id, (SELECT SUM(minute) FROM goal a WHERE (SELECT COUNT(*) FROM goal b WHERE b.minute < a.minute AND b.team_id <> id) > 1) FROM team;
#> 1 | 90
#> 2 | 171
#> 3 | 131
#> 4 | 171
#> 5 | 171

-- @differs MariaDB has no LATERAL
SELECT id, minute FROM team LEFT JOIN LATERAL (SELECT minute FROM goal WHERE goal.league = team.league ORDER BY minute LIMIT 2) earliest ON minute > 5;
#> 1 | 40
#> 2 | 40
#> 3 | 7
#> 4 | NULL
#> 5 | NULL
-- @quern
SELECT id, total FROM team, LATERAL (SELECT COUNT(*) AS total FROM (SELECT minute FROM goal WHERE team_id = id) a FULL JOIN (SELECT minute FROM goal WHERE points = target) b ON a.minute = b.minute) counted;
#> 1 | 3
#> 2 | 1
#> 3 | 1
#> 4 | 2
#> 5 | 0
-- @differs MariaDB's common tables cannot read an outer query
SELECT id, (WITH RECURSIVE steps (n) AS (SELECT target UNION SELECT n + 2 FROM steps WHERE n < id) SELECT SUM(n) FROM steps) FROM team;
#> 1 | 2
#> 2 | 2
#> 3 | NULL
#> 4 | 9
#> 5 | 7

-- Each outer row draws its own numbers.
SELECT COUNT(DISTINCT (SELECT MAX(RAND() + minute) FROM goal WHERE goal.league = team.league)) FROM team WHERE league = 10;
#> 2

-- Values that a collation calls equal are still different outer values.
CREATE TABLE town (name VARCHAR(8) COLLATE utf8mb4_general_ci);
INSERT INTO town VALUES ('oslo'), ('OSLO'), ('Bern');
#> 3 inserted
-- @differs MariaDB's subquery cache takes the two spellings for one
SELECT name, (SELECT COUNT(*) FROM town b WHERE b.name = a.name), (SELECT MAX(CONCAT(a.name, minute)) FROM goal) FROM town a;
#> Bern | 1 | Bern90
#> OSLO | 2 | OSLO90
#> oslo | 2 | oslo90

-- Equalities need no domain.
-- @find Store
EXPLAIN SELECT id FROM team WHERE target < (SELECT AVG(points) FROM goal WHERE team_id = id);
#> absent: Store
