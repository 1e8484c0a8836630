CREATE TABLE people (id INT, name VARCHAR(20), code VARCHAR(20) COLLATE utf8mb4_bin) COLLATE utf8mb4_general_ci;

INSERT INTO people VALUES (1, 'émile', 'x'), (2, 'Zoe', 'x '), (3, 'EMILE ', 'X'), (4, 'adam', NULL), (5, NULL, 'y'), (6, 'Bea', 'y'), (7, 'bea', 'Y');
#> 7 inserted

SELECT id FROM people ORDER BY name, id DESC;
#> 5
#> 4
#> 7
#> 6
#> 3
#> 1
#> 2

SELECT name FROM people ORDER BY name DESC, id LIMIT 3;
#> Zoe
#> émile
#> 'EMILE '

SELECT MIN(id), COUNT(*) FROM people GROUP BY name ORDER BY name;
#> 5 | 1
#> 4 | 1
#> 6 | 2
#> 1 | 2
#> 2 | 1

SELECT COUNT(*) FROM (SELECT DISTINCT name FROM people) AS names;
#> 5

SELECT MIN(name), MAX(name), COUNT(DISTINCT name), COUNT(DISTINCT code), COUNT(DISTINCT name, code), MIN(name) = 'ADAM' FROM people;
#> adam | Zoe | 4 | 4 | 5 | 1

SELECT MIN(name) FROM people WHERE id > 7;
#> NULL

CREATE TABLE guests (name VARCHAR(20) COLLATE utf8mb4_general_ci, other VARCHAR(20) COLLATE utf8mb4_unicode_ci);

INSERT INTO guests VALUES ('Emile', 'a'), ('ZOË', 'b'), ('nobody', 'c');
#> 3 inserted

SELECT people.id, guests.name FROM people JOIN guests USING (name) ORDER BY 1;
#> 1 | Emile
#> 2 | ZOË
#> 3 | Emile

SELECT id FROM people WHERE name NOT IN (SELECT name FROM guests) ORDER BY id;
#> 4
#> 6
#> 7

SELECT id, (SELECT COUNT(*) FROM people AS others WHERE others.name <= people.name) FROM people ORDER BY id;
#> 1 | 5
#> 2 | 6
#> 3 | 5
#> 4 | 1
#> 5 | 0
#> 6 | 3
#> 7 | 3

SELECT COUNT(*) FROM (SELECT name FROM people UNION SELECT name FROM guests UNION SELECT 'ADAM') AS everyone;
#> 6

SELECT COUNT(*) FROM (SELECT name FROM people INTERSECT SELECT name FROM guests) AS shared;
#> 2

-- @differs MariaDB has another number for this error
SELECT name FROM guests UNION SELECT other FROM guests;
#> ERROR 1267 (HY000): Illegal mix of collations (utf8mb4_general_ci,IMPLICIT) and (utf8mb4_unicode_ci,IMPLICIT) for a set operation

SELECT id, COUNT(*) OVER (PARTITION BY name), RANK() OVER (ORDER BY name) FROM people ORDER BY id;
#> 1 | 2 | 5
#> 2 | 1 | 7
#> 3 | 2 | 5
#> 4 | 1 | 2
#> 5 | 1 | 1
#> 6 | 2 | 3
#> 7 | 2 | 3
