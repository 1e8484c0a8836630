CREATE TABLE team (id INT NOT NULL, name VARCHAR(10) NOT NULL);
INSERT INTO team VALUES (1, 'ants'), (2, 'bees'), (3, 'cats');
#> 3 inserted
CREATE TABLE goal (id INT, at INT NOT NULL);
INSERT INTO goal VALUES (1, 10), (1, 20), (3, 30), (4, 40), (NULL, 50);
#> 5 inserted

-- After grouping, a subquery reads the keys. An aggregate of only outer columns is the outer query's.
SELECT id, (SELECT name FROM team WHERE team.id = goal.id), (SELECT COUNT(*) FROM team WHERE team.id * 10 < MAX(goal.at)) FROM goal GROUP BY id;
#> 1 | ants | 1
#> 3 | cats | 2
#> 4 | NULL | 3
#> NULL | NULL | 3
SELECT (SELECT SUM(at) FROM team WHERE id = 1) FROM goal;
#> 150
SELECT id FROM goal GROUP BY id HAVING EXISTS (SELECT 1 FROM team WHERE team.id = COUNT(at) + 2);
#> 3
#> 4
#> NULL
SELECT SUM((SELECT COUNT(*) FROM goal WHERE goal.id = team.id)) FROM team;
#> 3
SELECT (SELECT name FROM team WHERE team.id = goal.id) AS scorer, COUNT(*) FROM goal GROUP BY scorer;
#> NULL | 2
#> ants | 2
#> cats | 1
SELECT id * 10 AS tens, (SELECT COUNT(*) FROM goal WHERE at > tens) FROM team ORDER BY (SELECT -team.id);
#> 30 | 2
#> 20 | 3
#> 10 | 4
SELECT (SELECT name FROM team WHERE team.id * 10 = at) FROM goal GROUP BY id;
#> ERROR 1055 (42000): Expression #1 of SELECT list contains nonaggregated column 'at', which is not in GROUP BY clause; this is incompatible with sql_mode=only_full_group_by
SELECT id FROM team WHERE EXISTS (SELECT * FROM goal WHERE EXISTS (SELECT 1 FROM goal g WHERE g.at = goal.at + 10 * team.id + 20));
#> 1
#> 2

-- A second row is an error only where the subquery is reached.
SELECT id, IF(id = 1, 0, (SELECT at FROM goal WHERE goal.id = team.id)) FROM team;
#> 1 | 0
#> 2 | NULL
#> 3 | 30
SELECT CASE id WHEN 3 THEN (SELECT at FROM goal WHERE goal.id = team.id) END, COALESCE(id, (SELECT at FROM goal)) FROM team;
#> 30 | 3
#> NULL | 1
#> NULL | 2
SELECT IF(id = 2, (SELECT MAX(at * 1000000000000000000) FROM goal WHERE goal.id = team.id), 0) FROM team;
#> 0
#> 0
#> NULL
SELECT id FROM team WHERE id = 1 OR (SELECT at FROM goal WHERE goal.id = team.id) > 0;
#> 1
#> 3
SELECT id FROM team WHERE id > 1 AND (SELECT at FROM goal WHERE goal.id = team.id) > 0;
#> 3
SELECT (SELECT at FROM goal WHERE goal.id = team.id) FROM team;
#> ERROR 1242 (21000): Subquery returns more than 1 row

SELECT id, id IN ((SELECT id FROM goal)), id >= ALL (SELECT id FROM team), id < SOME (SELECT id FROM goal WHERE at < 40) FROM team;
#> 1 | 1 | 0 | 1
#> 2 | NULL | 0 | 1
#> 3 | 1 | 1 | 0
SELECT (SELECT MIN(id) / 3 FROM team), (SELECT MIN(id) / 3 FROM team) * 3;
#> 0.3333 | 1.0000
SELECT DISTINCT id FROM goal WHERE id < 4 ORDER BY (SELECT name FROM team WHERE team.id = goal.id) DESC;
#> 3
#> 1
SELECT ((SELECT 1) + 1), ((SELECT 1) UNION (SELECT 2) ORDER BY 1 DESC LIMIT 1), 2 IN ((SELECT 1), 2);
#> 2 | 2 | 1

-- Rows compare value by value.
SELECT (1, 2) = (1, 2), (1, NULL) = (2, 2), (1, NULL) <> (1, 2), (1, NULL) <=> ROW(1, NULL), (1, 9) < (2, NULL), (1, 2, 3) >= (1, 2, 3);
#> 1 | 0 | NULL | 1 | 1 | 1
SELECT at FROM goal WHERE (id, at) IN ((1, 20), (3, 31), (4, 40));
#> 20
#> 40
SELECT at FROM goal WHERE (id, at) = (SELECT 1, MAX(id) * 10 - 10 FROM team);
#> 20
SELECT at, (id, at) NOT IN (SELECT id, id * 10 FROM team) FROM goal;
#> 10 | 0
#> 20 | 1
#> 30 | 0
#> 40 | 1
#> 50 | 1
SELECT (1, 2) = (1, 2, 3);
#> ERROR 1241 (21000): Operand should contain 2 column(s)
SELECT 1 IN (SELECT 1, 2);
#> ERROR 1241 (21000): Operand should contain 1 column(s)
SELECT (SELECT id, name FROM team);
#> ERROR 1241 (21000): Operand should contain 1 column(s)

INSERT INTO team VALUES ((SELECT MAX(id) FROM goal), 'dogs'), (5.4, 'eels'), (6, (SELECT MIN(at) FROM goal));
#> 3 inserted
SELECT * FROM team WHERE id > 3;
#> 4 | dogs
#> 5 | eels
#> 6 | 10
