CREATE TABLE t (id INT PRIMARY KEY, a INT, b VARCHAR(5));
INSERT INTO t VALUES (1, 10, 'x'), (2, NULL, 'y'), (3, 30, NULL), (4, 40, 'x');
#> 4 inserted
INSERT INTO t VALUES (5, 50, 'z'), (6, 60, 'z'), (7, 70, 'x'), (8, 80, 'y');
#> 4 inserted

-- Statistics still count deleted rows, and must not answer for them.
DELETE FROM t WHERE a IS NULL OR id = 8;
#> 2 deleted
DELETE FROM t WHERE a < 0;
#> 0 deleted
SELECT COUNT(*), COUNT(a), COUNT(b), MIN(a), MAX(a), MAX(id) FROM t;
#> 6 | 6 | 5 | 10 | 70 | 7
SELECT b, COUNT(*) FROM t GROUP BY b;
#> NULL | 1
#> x | 3
#> z | 2

-- The key of a deleted row is free.
INSERT INTO t VALUES (2, 20, 'new'), (8, 0, 'new');
#> 2 inserted
DELETE FROM t ORDER BY a DESC LIMIT 1;
#> 1 deleted
DELETE FROM t WHERE b = 'x' ORDER BY id LIMIT 1;
#> 1 deleted
SELECT * FROM t ORDER BY id;
#> 2 | 20 | new
#> 3 | 30 | NULL
#> 4 | 40 | x
#> 5 | 50 | z
#> 6 | 60 | z
#> 8 | 0 | new

CREATE TABLE u (id INT, n INT);
INSERT INTO u VALUES (2, 1), (2, 2), (3, 3), (4, 4), (9, 5), (NULL, 6);
#> 6 inserted
DELETE FROM t WHERE id NOT IN (SELECT id FROM u);
#> 0 deleted
DELETE FROM t WHERE a = (SELECT MIN(a) FROM t AS other);
#> 1 deleted
DELETE t FROM t JOIN u USING (id) WHERE u.id = 2;
#> 1 deleted
DELETE FROM u USING u LEFT JOIN t ON t.id = u.id WHERE t.id IS NULL AND n > 4;
#> 2 deleted
DELETE x.*, u FROM u LEFT JOIN t AS x ON x.id = u.id WHERE n IN (1, 3);
#> 3 deleted
SELECT * FROM t;
#> 4 | 40 | x
#> 5 | 50 | z
#> 6 | 60 | z
SELECT * FROM u;
#> 2 | 2
#> 4 | 4
DELETE x, y FROM t AS x JOIN t AS y ON x.b = y.b AND x.id <= y.id WHERE x.b = 'z';
#> 2 deleted
SELECT * FROM t;
#> 4 | 40 | x

DELETE v FROM t;
#> ERROR 1109 (42S02): Unknown table 'v' in MULTI DELETE
DELETE d FROM t JOIN (SELECT 1 AS one) AS d;
#> ERROR 1288 (HY000): The target table d of the DELETE is not updatable
DELETE FROM t WHERE nothing = 1;
#> ERROR 1054 (42S22): Unknown column 'nothing' in 'where clause'
CREATE VIEW counted AS SELECT COUNT(*) FROM t;
DELETE FROM counted;
#> ERROR 1288 (HY000): The target table counted of the DELETE is not updatable
DELETE FROM t;
#> 1 deleted
SELECT COUNT(*), MAX(id) FROM t;
#> 0 | NULL

-- A segment whose last row goes is dropped.
-- @quern
CREATE TABLE large AS SELECT number AS n, MD5(number) AS digest FROM numbers(20000);
-- @quern
DELETE FROM large WHERE n % 2 = 0;
#> 10000 deleted
-- @quern
DELETE FROM large WHERE n % 2 = 1;
#> 10000 deleted
-- @quern
-- @find (0 segments, 0 rows)
EXPLAIN DELETE FROM large;
#> found: (0 segments, 0 rows)

-- With IGNORE, a condition converts as it does in a query.
CREATE TABLE codes (code VARCHAR(9));
INSERT INTO codes VALUES ('1'), ('junk');
#> 2 inserted
-- @differs MariaDB only warns, where MySQL fails
DELETE FROM codes WHERE code = 1;
#> ERROR 1366 (HY000): Incorrect double value: 'junk'
DELETE IGNORE FROM codes WHERE code = 1;
#> 1 deleted
