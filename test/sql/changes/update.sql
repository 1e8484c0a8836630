CREATE TABLE t (id INT PRIMARY KEY, a INT, b VARCHAR(5) DEFAULT 'none', price DECIMAL(6, 2) NOT NULL, day DATE);
INSERT INTO t VALUES (1, 10, 'one', 1.50, '2024-01-01'), (2, NULL, 'two', 2.50, NULL), (3, 30, NULL, 3.50, '2024-03-03');
#> 3 inserted

-- A row whose values stay the same is matched and not changed.
UPDATE t SET a = 30 WHERE id > 1;
#> Rows matched: 2  Changed: 1
UPDATE t SET a = a + 1, day = NULL;
#> Rows matched: 3  Changed: 3
UPDATE t SET b = 'ONE' WHERE id = 1;
#> Rows matched: 1  Changed: 1
UPDATE t SET b = b WHERE id = 9;
#> Rows matched: 0  Changed: 0
SELECT * FROM t ORDER BY id;
#> 1 | 11 | ONE | 1.50 | NULL
#> 2 | 31 | two | 2.50 | NULL
#> 3 | 31 | NULL | 3.50 | NULL

-- An assignment sees those before it, as they will be stored.
UPDATE t SET price = price / 3, a = price * 1000, b = DEFAULT WHERE id <> 2;
#> Rows matched: 2  Changed: 2
UPDATE t AS x SET x.a = x.a + 1, a = a * 2 WHERE x.id = 2;
#> Rows matched: 1  Changed: 1
SELECT * FROM t ORDER BY id;
#> 1 | 500 | none | 0.50 | NULL
#> 2 | 64 | two | 2.50 | NULL
#> 3 | 1170 | none | 1.17 | NULL

-- One bad value fails the whole statement.
UPDATE t SET a = a * 2000000;
#> ERROR 1264 (22003): Out of range value for int: 2340000000 for column 'a'
UPDATE t SET b = CONCAT(b, '!!');
#> ERROR 1406 (22001): Data too long for varchar(5): 'none!!' for column 'b'
UPDATE t SET price = NULL WHERE id = 3;
#> ERROR 1048 (23000): NULL is not allowed for column 'price'
UPDATE t SET a = 1 / (id - 3);
#> ERROR 1365 (22012): Division by 0 for column 'a'
UPDATE t SET day = 'soon';
#> ERROR 1292 (22007): Incorrect date value: 'soon' for column 'day'
UPDATE t SET id = 2 WHERE id = 1;
#> ERROR 1062 (23000): Duplicate entry '2' for key 't.PRIMARY'
UPDATE t SET id = 7;
#> ERROR 1062 (23000): Duplicate entry '7' for key 't.PRIMARY'
SELECT * FROM t ORDER BY id;
#> 1 | 500 | none | 0.50 | NULL
#> 2 | 64 | two | 2.50 | NULL
#> 3 | 1170 | none | 1.17 | NULL

-- @differs MariaDB checks a key row by row, so its answer depends on their order.
UPDATE t SET id = id + 1;
#> Rows matched: 3  Changed: 3
-- @quern
UPDATE t SET id = id - 1;
#> Rows matched: 3  Changed: 3
UPDATE t SET id = id + 1 ORDER BY id DESC;
#> Rows matched: 3  Changed: 3
UPDATE t SET a = 0 ORDER BY price DESC LIMIT 1;
#> Rows matched: 1  Changed: 1
UPDATE t SET a = -1 WHERE a > 0 ORDER BY -id LIMIT 1;
#> Rows matched: 1  Changed: 1
SELECT id, a FROM t ORDER BY id;
#> 2 | 500
#> 3 | 0
#> 4 | -1

-- Subqueries see the table as it was.
CREATE TABLE u (id INT, n INT);
INSERT INTO u VALUES (2, 100), (2, 100), (3, 300), (9, 900), (NULL, 0);
#> 5 inserted
UPDATE t SET a = (SELECT SUM(n) FROM u WHERE u.id = t.id);
#> Rows matched: 3  Changed: 3
SELECT id, a FROM t ORDER BY id;
#> 2 | 200
#> 3 | 300
#> 4 | NULL
UPDATE t SET a = (SELECT MAX(a) FROM t AS other) + id WHERE id NOT IN (SELECT id FROM u WHERE id IS NOT NULL) OR EXISTS (SELECT * FROM u WHERE n = a);
#> Rows matched: 2  Changed: 2
UPDATE t SET a = (SELECT n FROM u WHERE u.id = t.id);
#> ERROR 1242 (21000): Subquery returns more than 1 row
SELECT id, a FROM t ORDER BY id;
#> 2 | 200
#> 3 | 303
#> 4 | 304

-- A row that a join finds twice changes once, and one that an outer join made up is no row.
UPDATE t JOIN u USING (id) SET a = a + n;
#> Rows matched: 2  Changed: 2
UPDATE u LEFT JOIN t ON t.id = u.id SET t.b = 'seen';
#> Rows matched: 2  Changed: 2
UPDATE t, u SET t.price = 9, u.n = u.n + 1 WHERE t.id = u.id AND t.id = 3;
#> Rows matched: 2  Changed: 2
UPDATE t JOIN (SELECT id, COUNT(*) AS copies FROM u GROUP BY id) AS counts ON counts.id = t.id SET t.price = copies;
#> Rows matched: 2  Changed: 2
SELECT * FROM t ORDER BY id;
#> 2 | 300 | seen | 2.00 | NULL
#> 3 | 603 | seen | 1.00 | NULL
#> 4 | 304 | none | 1.17 | NULL
SELECT * FROM u;
#> 2 | 100
#> 2 | 100
#> 3 | 301
#> 9 | 900
#> NULL | 0
-- @quern
WITH dear AS (SELECT MAX(price) AS price FROM t) UPDATE t, dear SET t.day = '2030-01-01' WHERE t.price = dear.price;
-- @quern
SELECT id FROM t WHERE day IS NOT NULL;
#> 2

UPDATE t, u SET id = 1;
#> ERROR 1052 (23000): Column 'id' in field list is ambiguous
UPDATE t SET nothing = 1;
#> ERROR 1054 (42S22): Unknown column 'nothing' in 'field list'
UPDATE t SET a = SUM(a);
#> ERROR 1111 (HY000): Invalid use of group function
UPDATE t JOIN (SELECT 1 AS one) AS d SET d.one = 2;
#> ERROR 1288 (HY000): The target table d of the UPDATE is not updatable
-- @differs MariaDB takes a limit on several tables.
UPDATE t, u SET a = 1 LIMIT 1;
#> ERROR 1221 (HY000): Incorrect usage of UPDATE of several tables and LIMIT
-- @quern
UPDATE t AS x, t AS y SET x.a = 1, y.b = 'b';
#> ERROR 1235 (42000): Quern does not support an UPDATE that assigns to one table under two names
-- @quern
UPDATE IGNORE t SET a = 1;
#> ERROR 1235 (42000): Quern does not support UPDATE IGNORE

-- A change of case is a change, whatever the collation says.
CREATE TABLE names (name VARCHAR(9) COLLATE utf8mb4_general_ci, touched TIMESTAMP NULL ON UPDATE CURRENT_TIMESTAMP);
INSERT INTO names VALUES ('ada', NULL), ('Ada', NULL);
#> 2 inserted
UPDATE names SET name = 'Ada' WHERE name = 'ADA';
#> Rows matched: 2  Changed: 1
SELECT name, touched IS NULL FROM names;
#> Ada | 0
#> Ada | 1

-- A sequence, and a queue's next job, by way of LAST_INSERT_ID(x).
CREATE TABLE jobs (id BIGINT UNSIGNED PRIMARY KEY, taken INT NOT NULL DEFAULT 0);
INSERT INTO jobs (jobs.id) VALUES (5), (7), (18446744073709551610);
#> 3 inserted
UPDATE jobs SET id = LAST_INSERT_ID(id + 1) WHERE id > 7;
#> Rows matched: 1  Changed: 1
SELECT LAST_INSERT_ID();
#> 18446744073709551611
UPDATE jobs SET taken = 1, id = LAST_INSERT_ID(id) WHERE taken = 0 ORDER BY id LIMIT 1;
#> Rows matched: 1  Changed: 1
UPDATE jobs SET id = LAST_INSERT_ID(id) WHERE id = 6;
#> Rows matched: 0  Changed: 0
SELECT LAST_INSERT_ID();
#> 5
UPDATE jobs SET id = LAST_INSERT_ID(id) WHERE id = 7;
#> Rows matched: 1  Changed: 0
SELECT LAST_INSERT_ID();
#> 7

-- A column of USING is the left table's.
CREATE TABLE runs (id BIGINT UNSIGNED);
INSERT INTO runs SET runs.id = 7;
#> 1 inserted
UPDATE runs JOIN jobs USING (id) SET id = 8;
#> Rows matched: 1  Changed: 1
SELECT * FROM runs;
#> 8
INSERT INTO runs (jobs.id) VALUES (1);
#> ERROR 1054 (42S22): Unknown column 'jobs.id' in 'field list'
-- @quern
INSERT INTO jobs SET id = 1, taken = id;
#> ERROR 1235 (42000): Quern does not support a value that reads the column 'id' of the row being inserted
-- @quern
UPDATE runs AS OF TIMESTAMP NOW(6) SET id = 9;
#> ERROR 1288 (HY000): The target table runs of the UPDATE is not updatable
-- @find Write
EXPLAIN REPLACE INTO runs VALUES (1);
#> found: Write
-- @find Scan runs
EXPLAIN WITH one AS (SELECT 1 AS id) UPDATE runs JOIN one USING (id) SET id = 2;
#> found: Scan runs
