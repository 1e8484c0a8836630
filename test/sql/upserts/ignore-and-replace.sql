CREATE TABLE t (id INT PRIMARY KEY, code VARCHAR(10) COLLATE utf8mb4_general_ci UNIQUE, n INT);
INSERT INTO t VALUES (1, 'a', 10), (2, 'b', 20), (3, NULL, 30);
#> 3 inserted

-- The first row with a key wins. NULL repeats nothing.
INSERT IGNORE INTO t VALUES (1, 'x', 0), (4, 'B', 0), (5, NULL, 50), (5, 'y', 0), (6, 'x', 60);
#> 2 inserted
SELECT ROW_COUNT();
#> 2
SELECT * FROM t;
#> 1 | a | 10
#> 2 | b | 20
#> 3 | NULL | 30
#> 5 | NULL | 50
#> 6 | x | 60

-- A row that is skipped holds no key: the second loses to the first, so the third gets in.
INSERT IGNORE INTO t VALUES (7, 'p', 1), (7, 'q', 2), (8, 'Q', 3), (9, 'q', 4);
#> 2 inserted
SELECT * FROM t WHERE id > 6;
#> 7 | p | 1
#> 8 | Q | 3

-- @differs MariaDB stores a zero and warns
INSERT IGNORE INTO t VALUES (10, 'z', 'junk');
#> ERROR 1366 (HY000): Incorrect integer value: 'junk' for column 'n' at row 1

-- One row can replace two.
REPLACE INTO t VALUES (1, 'B', 11);
SELECT ROW_COUNT();
#> 3

-- A row that is replaced in turn has still deleted the one before it.
REPLACE t (id, code) VALUES (20, 'x'), (20, 'w'), (21, 'v'), (22, 'V');
SELECT ROW_COUNT();
#> 7
REPLACE INTO t SET id = 3, n = 33;
SELECT * FROM t;
#> 1 | B | 11
#> 20 | w | NULL
#> 22 | V | NULL
#> 3 | NULL | 33
#> 5 | NULL | 50
#> 7 | p | 1
#> 8 | Q | 3

CREATE TABLE ranks (k INT PRIMARY KEY, v INT);
INSERT IGNORE INTO ranks SELECT id % 2, id FROM t ORDER BY id DESC;
#> 2 inserted
SELECT * FROM ranks;
#> 0 | 22
#> 1 | 7
REPLACE INTO ranks SELECT id % 2, id FROM t ORDER BY id DESC;
SELECT * FROM ranks;
#> 0 | 8
#> 1 | 1

-- Rows with subqueries keep their places.
REPLACE INTO ranks VALUES (0, 1), (0, (SELECT MAX(id) FROM t)), (1, (SELECT MIN(id) FROM t)), (1, 7);
SELECT * FROM ranks;
#> 0 | 22
#> 1 | 7

CREATE TABLE prefixed (name VARCHAR(20), n INT, UNIQUE (name(3)));
INSERT IGNORE INTO prefixed VALUES ('apple', 1), ('apply', 2), ('ape', 3);
#> 2 inserted
REPLACE INTO prefixed VALUES ('apex', 4);
SELECT * FROM prefixed;
#> apex | 4
#> apple | 1

CREATE TABLE keyless (n INT);
REPLACE INTO keyless VALUES (1), (1);
INSERT IGNORE INTO keyless VALUES (1);
#> 1 inserted
SELECT COUNT(*) FROM keyless;
#> 3

-- Skipped rows are told of.
CREATE TABLE seen (id INT PRIMARY KEY);
INSERT IGNORE INTO seen VALUES (1), (1), (1);
#> 1 inserted
-- @differs MariaDB warns of each row
SHOW WARNINGS;
#> Warning | 1062 | Duplicate entries were skipped: 2

-- A new table can keep the first or the last row of each key.
CREATE TABLE readings (k INT, `order` INT);
INSERT INTO readings (k, readings.order) VALUES (1, 1), (1, 2), (2, 3);
#> 3 inserted
CREATE TABLE firsts (PRIMARY KEY (k)) IGNORE SELECT * FROM readings ORDER BY `order`;
CREATE TABLE lasts (PRIMARY KEY (k)) ENGINE = InnoDB REPLACE AS SELECT * FROM readings ORDER BY `order`;
-- @differs MariaDB's CREATE TABLE ... IGNORE loses the rows before a repeated key
SELECT k, firsts.order, lasts.order FROM firsts JOIN lasts USING (k);
#> 1 | 1 | 2
#> 2 | 3 | 3
