CREATE TABLE team (id INT NOT NULL, name VARCHAR(10) NOT NULL);
INSERT INTO team VALUES (1, 'ants'), (2, 'bees'), (3, 'cats');
#> 3 inserted
CREATE TABLE goal (id INT, at INT NOT NULL);
INSERT INTO goal VALUES (1, 10), (1, 20), (3, 30), (4, 40), (NULL, 50);
#> 5 inserted

-- USING and NATURAL give each common column once, and first. A RIGHT JOIN lists its right side before its left.
-- @columns
SELECT * FROM goal JOIN team USING (id);
#> columns: id | at | name
#> 1 | 10 | ants
#> 1 | 20 | ants
#> 3 | 30 | cats
-- @columns
SELECT * FROM team NATURAL RIGHT JOIN goal;
#> columns: id | at | name
#> 1 | 10 | ants
#> 1 | 20 | ants
#> 3 | 30 | cats
#> 4 | 40 | NULL
#> NULL | 50 | NULL
SELECT id, team.id, goal.* FROM team LEFT JOIN goal USING (id);
#> 1 | 1 | 1 | 10
#> 1 | 1 | 1 | 20
#> 2 | 2 | NULL | NULL
#> 3 | 3 | 3 | 30
-- @quern
SELECT id, team.id, goal.id FROM team FULL JOIN goal USING (id);
#> 1 | 1 | 1
#> 1 | 1 | 1
#> 2 | 2 | NULL
#> 3 | 3 | 3
#> 4 | NULL | 4
#> NULL | NULL | NULL
SELECT id, b.at FROM team JOIN goal a USING (id) JOIN goal b USING (id, at);
#> 1 | 10
#> 1 | 20
#> 3 | 30

-- A column that cannot be NULL can be so above an outer join.
SELECT name, COALESCE(at, -1), at + 1 FROM team LEFT JOIN goal ON team.id = goal.id;
#> ants | 10 | 11
#> ants | 20 | 21
#> bees | -1 | NULL
#> cats | 30 | 31

-- A join without ON takes the next table alone, unless a later ON is left over for it.
SELECT COUNT(*) FROM team a JOIN team b RIGHT JOIN goal ON a.id = goal.id AND b.id = a.id;
#> 5
SELECT a.id, at FROM team a LEFT JOIN team b JOIN goal ON b.id = goal.id ON a.id = b.id;
#> 1 | 10
#> 1 | 20
#> 2 | NULL
#> 3 | 30
SELECT COUNT(*) FROM (team a, team b) STRAIGHT_JOIN ((goal USE INDEX FOR JOIN ())) ON a.id = goal.id;
#> 9
SELECT COUNT(*) FROM team a, team b JOIN goal ON a.id = goal.id;
#> ERROR 1054 (42S22): Unknown column 'a.id' in 'on clause'

-- The select list settles a name that two tables have, except in WHERE and in itself.
SELECT team.id, COUNT(*) FROM team, goal GROUP BY id HAVING id > 1 ORDER BY id;
#> 2 | 5
#> 3 | 5
SELECT id FROM team, goal;
#> ERROR 1052 (23000): Column 'id' in field list is ambiguous
SELECT 1 FROM team, goal WHERE id = 1;
#> ERROR 1052 (23000): Column 'id' in where clause is ambiguous
SELECT 1 FROM team, team;
#> ERROR 1066 (42000): Not unique table/alias: 'team'
SELECT 1 FROM team JOIN goal USING (at);
#> ERROR 1054 (42S22): Unknown column 'at' in 'from clause'

-- A subquery in ON may read either side or both.
SELECT name, at FROM team LEFT JOIN goal ON at = (SELECT MAX(at) FROM goal g WHERE g.id = team.id);
#> ants | 20
#> bees | NULL
#> cats | 30
SELECT name, at FROM team RIGHT JOIN goal ON EXISTS (SELECT 1 FROM goal g WHERE g.id = team.id AND g.at = goal.at + 10);
#> NULL | 30
#> NULL | 40
#> NULL | 50
#> ants | 10
#> cats | 20

-- @differs MariaDB has no LATERAL
SELECT name, last FROM team, LATERAL (SELECT at AS last FROM goal WHERE id = team.id ORDER BY at DESC LIMIT 1) l;
#> ants | 20
#> cats | 30
-- @differs MariaDB has no LATERAL
SELECT t.id, total FROM team t, team u LEFT JOIN LATERAL (SELECT t.id + u.id AS total) l ON total > 4 WHERE u.id = 3;
#> 1 | NULL
#> 2 | 5
#> 3 | 6
-- @differs Its error has a number of its own
SELECT 1 FROM team, (SELECT team.id) d;
#> ERROR 1054 (42S22): Unknown column 'team.id' in 'field list'

-- What a key or an equality determines needs no aggregate.
CREATE TABLE city (id INT PRIMARY KEY, name VARCHAR(10));
INSERT INTO city VALUES (1, 'Oslo'), (3, 'Bern');
#> 2 inserted
-- @differs MariaDB doesn't follow functional dependence
SELECT city.name, COUNT(*) FROM goal LEFT JOIN city ON city.id = goal.id GROUP BY goal.id;
#> Bern | 1
#> NULL | 1
#> NULL | 1
#> Oslo | 2
-- @differs MariaDB doesn't follow functional dependence
SELECT g.id, goals FROM (SELECT id, COUNT(*) AS goals FROM goal GROUP BY id) g GROUP BY g.id;
#> 1 | 2
#> 3 | 1
#> 4 | 1
#> NULL | 1
SELECT city.name FROM goal LEFT JOIN city ON city.id = goal.id AND at > 10 GROUP BY goal.id;
#> ERROR 1055 (42000): Expression #1 of SELECT list contains nonaggregated column 'name', which is not in GROUP BY clause; this is incompatible with sql_mode=only_full_group_by
SELECT goal.id FROM goal LEFT JOIN city ON city.id = goal.id GROUP BY city.id;
#> ERROR 1055 (42000): Expression #1 of SELECT list contains nonaggregated column 'id', which is not in GROUP BY clause; this is incompatible with sql_mode=only_full_group_by

SELECT nmae FROM team, goal;
#> ERROR 1054 (42S22): Unknown column 'nmae' in 'field list'; did you mean 'name'?
SELECT CONCTA(name) FROM team;
#> ERROR 1305 (42000): FUNCTION concta does not exist; did you mean 'concat'?

-- The one group of no rows has NULL even for a column that cannot be NULL.
-- @differs MariaDB doesn't follow functional dependence
SELECT COALESCE(at, 0), at + 1, COUNT(*) FROM goal WHERE at = 11;
#> 0 | NULL | 0

SET sql_mode = REPLACE(@@sql_mode, 'ONLY_FULL_GROUP_BY', '');
SELECT name, COUNT(*) FROM team JOIN goal USING (id) GROUP BY id;
#> ants | 2
#> cats | 1
SELECT DISTINCT id FROM goal WHERE id < 4 ORDER BY at DESC;
#> 3
#> 1
