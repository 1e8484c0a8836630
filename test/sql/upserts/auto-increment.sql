CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(10) UNIQUE);
SELECT LAST_INSERT_ID();
#> 0
INSERT INTO t (name) VALUES ('a'), ('b');
#> 2 inserted
INSERT INTO t VALUES (NULL, 'c'), (0, 'd'), (DEFAULT, 'e');
#> 3 inserted
SELECT LAST_INSERT_ID();
#> 3

INSERT INTO t VALUES ('x', 'x');
#> ERROR 1366 (HY000): Incorrect integer value: 'x' for column 'id' at row 1

-- A given value raises the counter, and is not remembered.
INSERT INTO t VALUES ('10', 'f'), (-1, 'g');
#> 2 inserted
SELECT LAST_INSERT_ID();
#> 3
INSERT INTO t VALUES (NULL, 'h'), (20, 'i'), (NULL, 'j');
#> 3 inserted
SELECT * FROM t;
#> -1 | g
#> 1 | a
#> 10 | f
#> 11 | h
#> 2 | b
#> 20 | i
#> 21 | j
#> 3 | c
#> 4 | d
#> 5 | e

CREATE TABLE copied (id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY, name VARCHAR(10));
INSERT INTO copied (name) SELECT name FROM t ORDER BY name DESC;
#> 10 inserted
SELECT * FROM copied;
#> 1 | j
#> 10 | a
#> 2 | i
#> 3 | h
#> 4 | g
#> 5 | f
#> 6 | e
#> 7 | d
#> 8 | c
#> 9 | b
TRUNCATE copied;
INSERT INTO copied SELECT CASE name WHEN 'a' THEN 5 WHEN 'd' THEN 50 WHEN 'f' THEN 2 WHEN 'g' THEN 0 END, name FROM t ORDER BY name;
#> 10 inserted
SELECT LAST_INSERT_ID();
#> 6
SELECT * FROM copied;
#> 2 | f
#> 5 | a
#> 50 | d
#> 51 | e
#> 52 | g
#> 53 | h
#> 54 | i
#> 55 | j
#> 6 | b
#> 7 | c
TRUNCATE copied;
INSERT INTO copied SELECT id + 18446744073709551000, name FROM t;
#> 10 inserted
INSERT INTO copied (name) VALUES ((SELECT MAX(name) FROM t));
#> 1 inserted
SELECT LAST_INSERT_ID(), MAX(id) FROM copied;
#> 18446744073709551022 | 18446744073709551022

-- Only a row that is inserted is remembered.
INSERT IGNORE INTO t (name) VALUES ('a');
#> 0 inserted
SELECT LAST_INSERT_ID();
#> 18446744073709551022
INSERT IGNORE INTO t (name) VALUES ('a'), ('k'), ('l');
#> 2 inserted
SELECT name FROM t WHERE id = LAST_INSERT_ID();
#> k
INSERT INTO t (name) SELECT CONCAT(name, IF(name = 'b', 'b', '')) FROM t WHERE name < 'd' ON DUPLICATE KEY UPDATE name = VALUES(name);
#> 3 inserted
SELECT name FROM t WHERE id = LAST_INSERT_ID();
#> bb
REPLACE INTO t (name) VALUES ('a');
SELECT name FROM t WHERE id = LAST_INSERT_ID();
#> a
INSERT INTO t (name) VALUES ('c') ON DUPLICATE KEY UPDATE id = LAST_INSERT_ID(id);
#> 1 inserted
SELECT LAST_INSERT_ID();
#> 3
SELECT LAST_INSERT_ID(41 + 1);
#> 42
SELECT LAST_INSERT_ID(), ROW_COUNT();
#> 42 | -1

SET sql_mode = CONCAT(@@sql_mode, ',NO_AUTO_VALUE_ON_ZERO');
INSERT INTO t VALUES (0, 'zero');
#> 1 inserted
SELECT name FROM t WHERE id = 0;
#> zero

-- A value that was rolled back or deleted is not used again.
CREATE TABLE small (id TINYINT AUTO_INCREMENT PRIMARY KEY) AUTO_INCREMENT = 125;
BEGIN;
INSERT INTO small VALUES ();
#> 1 inserted
ROLLBACK;
INSERT INTO small VALUES ();
#> 1 inserted
DELETE FROM small;
#> 1 deleted
INSERT INTO small VALUES ();
#> 1 inserted
SELECT * FROM small;
#> 127
-- @differs MariaDB has its own error number
INSERT INTO small VALUES ();
#> ERROR 1467 (HY000): Failed to read auto-increment value: column 'id' has none left up to 127. Give it a wider type with ALTER TABLE ... MODIFY

-- A table's rows are numbered in their stored order, and a filter leaves no holes.
CREATE TABLE steps (n INT PRIMARY KEY);
INSERT INTO steps VALUES (1), (2), (3);
#> 3 inserted
INSERT INTO steps VALUES (4), (5);
#> 2 inserted
CREATE TABLE odd (id INT AUTO_INCREMENT PRIMARY KEY, n INT);
INSERT INTO odd (n) SELECT n FROM steps WHERE n > 9;
#> 0 inserted
INSERT IGNORE INTO odd (n) SELECT n FROM steps WHERE n > 9;
#> 0 inserted
INSERT INTO odd (n) SELECT n FROM steps WHERE n % 2 = 1;
#> 3 inserted
SELECT * FROM odd;
#> 1 | 1
#> 2 | 3
#> 3 | 5
