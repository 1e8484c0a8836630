CREATE TABLE crate (id INT PRIMARY KEY, label VARCHAR(5), weight SMALLINT);
INSERT INTO crate VALUES (1, 'a', 10), (2, 'bb', NULL), (3, '7', 300);
#> 3 inserted

-- The rows that are there take the default, or the zero of a NOT NULL type.
ALTER TABLE crate ADD bay INT, ADD COLUMN zone CHAR(2) NOT NULL DEFAULT 'N' AFTER id, ADD seen INT NOT NULL FIRST,
  ADD (note TEXT NOT NULL, price DECIMAL(30,2) DEFAULT 1.5, size ENUM('s','l') NOT NULL);
INSERT INTO crate VALUES (5, 4, 'S', 'd', 4, 40, 'x', 2, 'l');
#> 1 inserted
-- @columns
SELECT * FROM crate;
#> columns: seen | id | zone | label | weight | bay | note | price | size
#> 0 | 1 | N | a | 10 | NULL | '' | 1.50 | s
#> 0 | 2 | N | bb | NULL | NULL | '' | 1.50 | s
#> 0 | 3 | N | 7 | 300 | NULL | '' | 1.50 | s
#> 5 | 4 | S | d | 4 | 40 | x | 2.00 | l
SELECT zone, COUNT(*), COUNT(bay), SUM(price), MIN(seen) FROM crate GROUP BY zone;
#> N | 3 | 0 | 4.50 | 0
#> S | 1 | 1 | 2.00 | 5

-- A later default is for later rows.
ALTER TABLE crate ALTER zone SET DEFAULT 'W', ALTER COLUMN price DROP DEFAULT;
INSERT INTO crate (seen, id, note, price) VALUES (0, 5, '', NULL);
#> 1 inserted
SELECT id FROM crate WHERE zone = 'N';
#> 1
#> 2
#> 3
SELECT id FROM crate WHERE zone = 'W';
#> 5

-- A new column does not inherit the values of a dropped one.
ALTER TABLE crate DROP size, DROP COLUMN price, DROP note, DROP seen;
ALTER TABLE crate ADD size INT;
ALTER TABLE crate DROP bay, ADD bay INT DEFAULT 9;
UPDATE crate SET size = id WHERE id < 3;
#> Rows matched: 2  Changed: 2
SELECT * FROM crate;
#> 1 | N | a | 10 | 1 | 9
#> 2 | N | bb | NULL | 2 | 9
#> 3 | N | 7 | 300 | NULL | 9
#> 4 | S | d | 4 | NULL | 9
#> 5 | W | NULL | NULL | NULL | 9

ALTER TABLE crate RENAME COLUMN size TO bay, RENAME COLUMN bay TO size;
SELECT id, size, bay FROM crate;
#> 1 | 9 | 1
#> 2 | 9 | 2
#> 3 | 9 | NULL
#> 4 | 9 | NULL
#> 5 | 9 | NULL
ALTER TABLE crate CHANGE label tag VARCHAR(20) FIRST, MODIFY weight BIGINT AFTER id, DROP size, DROP bay;
INSERT INTO crate VALUES ('a longer tag', 6, 5000000000, 'E');
#> 1 inserted
-- @columns
SELECT * FROM crate;
#> columns: tag | id | weight | zone
#> 7 | 3 | 300 | N
#> NULL | 5 | NULL | W
#> a longer tag | 6 | 5000000000 | E
#> a | 1 | 10 | N
#> bb | 2 | NULL | N
#> d | 4 | 4 | S
SELECT SUM(weight), MAX(weight), MAX(tag) FROM crate WHERE weight > 5;
#> 5000000310 | 5000000000 | a longer tag

-- A value that does not fit fails the whole statement.
ALTER TABLE crate MODIFY weight INT, ADD extra INT;
#> ERROR 1264 (22003): Out of range value for int: 5000000000 for column 'weight'
-- @differs MariaDB reports truncated data
ALTER TABLE crate MODIFY tag VARCHAR(2);
#> ERROR 1406 (22001): Data too long for varchar(2): 'a longer tag' for column 'tag'
-- Only one value is bad, since workers race to report theirs.
CREATE TABLE tags SELECT tag FROM crate WHERE id IN (3, 4);
-- @differs MariaDB reports a truncated value
ALTER TABLE tags MODIFY tag INT;
#> ERROR 1366 (HY000): Incorrect integer value: 'd' for column 'tag'
-- @differs MariaDB reports truncated data
ALTER TABLE crate MODIFY weight BIGINT NOT NULL;
#> ERROR 1138 (22004): Invalid use of NULL value in 'weight', which is to be NOT NULL
-- @differs MariaDB stores a zero date
ALTER TABLE crate ADD born DATE NOT NULL;
#> ERROR 1292 (22007): The rows would have a zero date in column 'born': give it a DEFAULT

-- Deleted rows do not count.
DELETE FROM crate WHERE weight IS NULL OR id = 6;
#> 3 deleted
ALTER TABLE crate MODIFY weight BIGINT NOT NULL;
ALTER TABLE crate MODIFY weight DECIMAL(6,1), MODIFY tag CHAR(1), MODIFY id VARCHAR(3), ADD twice INT DEFAULT (weight * 2);
SELECT * FROM crate;
#> 7 | 3 | 300.0 | N | 600
#> a | 1 | 10.0 | N | 20
#> d | 4 | 4.0 | S | 8
INSERT INTO crate (id) VALUES ('1');
#> ERROR 1062 (23000): Duplicate entry '1' for key 'crate.PRIMARY'

ALTER TABLE crate ADD id INT;
#> ERROR 1060 (42S21): Duplicate column name 'id'
ALTER TABLE crate DROP nothing;
#> ERROR 1091 (42000): Can't DROP 'nothing'; check that column/key exists
ALTER TABLE crate MODIFY nothing INT;
#> ERROR 1054 (42S22): Unknown column 'nothing' in 'crate'
ALTER TABLE crate ADD x INT AFTER nothing;
#> ERROR 1054 (42S22): Unknown column 'nothing' in 'crate'
ALTER TABLE crate RENAME COLUMN tag TO zone;
#> ERROR 1060 (42S21): Duplicate column name 'zone'
ALTER TABLE missing ADD x INT;
#> ERROR 1146 (42S02): Table 'script.missing' doesn't exist
CREATE TABLE lone (x INT);
ALTER TABLE lone DROP x;
#> ERROR 1090 (42000): You can't delete all columns with ALTER TABLE; use DROP TABLE instead

-- Types that widen without a rewrite.
CREATE TABLE widened (u INT UNSIGNED, d DECIMAL(4,2), f FLOAT, t DATETIME, e ENUM('x','y'), c CHAR(2), n INT NOT NULL);
INSERT INTO widened VALUES (4000000000, 12.34, 0.5, '2024-01-02 03:04:05', 'y', 'ab', 1), (1, -1, 2, NULL, 'x', '', 2);
#> 2 inserted
SELECT * FROM widened;
#> 1 | -1.00 | 2 | NULL | x | '' | 2
#> 4000000000 | 12.34 | 0.5 | 2024-01-02 03:04:05 | y | ab | 1
ALTER TABLE widened MODIFY u BIGINT, MODIFY d DECIMAL(18,2), MODIFY f DOUBLE, MODIFY t DATETIME(3),
  MODIFY e ENUM('z','y','x'), MODIFY c TEXT, MODIFY n INT;
INSERT INTO widened VALUES (-1, 123456.78, 0.1, '2024-01-02 03:04:05.678', 'z', 'abc', NULL);
#> 1 inserted
SELECT * FROM widened ORDER BY e;
#> -1 | 123456.78 | 0.1 | 2024-01-02 03:04:05.678 | z | abc | NULL
#> 4000000000 | 12.34 | 0.5 | 2024-01-02 03:04:05.000 | y | ab | 1
#> 1 | -1.00 | 2 | NULL | x | '' | 2
ALTER TABLE widened MODIFY d DECIMAL(30,1), MODIFY t DATE, MODIFY e VARCHAR(1);
SELECT d, t, e FROM widened ORDER BY e;
#> -1.0 | NULL | x
#> 12.3 | 2024-01-02 | y
#> 123456.8 | 2024-01-02 | z

-- Keys follow their columns, and must still hold.
CREATE TABLE pair (a INT, b INT, c DECIMAL(3,1), name VARCHAR(9) COLLATE utf8mb4_bin, KEY ab (a, b), UNIQUE KEY (c), UNIQUE KEY (name));
INSERT INTO pair VALUES (1, 1, 1.1, 'x'), (1, 2, 1.2, 'X');
#> 2 inserted
ALTER TABLE pair MODIFY c INT;
#> ERROR 1062 (23000): Duplicate entry '1' for key 'pair.c'
ALTER TABLE pair CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci;
#> ERROR 1062 (23000): Duplicate entry 'X' for key 'pair.name'
ALTER TABLE pair ADD d INT DEFAULT 1 UNIQUE;
#> ERROR 1062 (23000): Duplicate entry '1' for key 'pair.d'
ALTER TABLE pair DROP INDEX name, CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci;
SELECT COUNT(*) FROM pair WHERE name = 'x';
#> 2
ALTER TABLE pair DROP b, DROP c, RENAME INDEX ab TO just_a, COMMENT 'two', ENGINE = InnoDB;
ALTER TABLE pair RENAME INDEX ab TO other;
#> ERROR 1176 (42000): Key 'ab' doesn't exist in table 'pair'
ALTER TABLE pair DISABLE KEYS;

-- @quern
CREATE TABLE sorted (a INT, b INT, c INT, UNIQUE KEY (a, c)) ORDER BY (a, b, c);
-- @quern
INSERT INTO sorted VALUES (1, 2, 1), (1, 1, 2), (0, 3, 3);
#> 3 inserted
-- @quern
ALTER TABLE sorted DROP c;
#> ERROR 1062 (23000): Duplicate entry '1' for key 'sorted.a'
-- @quern
ALTER TABLE sorted DROP b;
-- @quern
ALTER TABLE sorted ORDER BY c;
-- @quern
SELECT * FROM sorted ORDER BY c LIMIT 2;
#> 1 | 1
#> 1 | 2

CREATE TEMPORARY TABLE scratch (x INT);
INSERT INTO scratch VALUES (1), (2);
#> 2 inserted
ALTER TABLE scratch ADD y INT DEFAULT 3;
ALTER TABLE scratch MODIFY x CHAR(3), RENAME TO notes;
SELECT CONCAT(x, y) FROM notes;
#> 13
#> 23
SELECT * FROM scratch;
#> ERROR 1146 (42S02): Table 'script.scratch' doesn't exist
