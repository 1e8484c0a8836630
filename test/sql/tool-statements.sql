-- What schema builders and migration tools send.

-- FLOAT(M,D) rounds to D places, and keeps all M digits.
CREATE TABLE prices (id INT PRIMARY KEY, price FLOAT(8, 2) DEFAULT 1.256, rate DOUBLE(4, 3) UNSIGNED, CHECK (price <> 0));

INSERT INTO prices VALUES (1, 12345.671, '1.2346'), (2, DEFAULT, NULL), (3, -0.119, 9.9994);
#> 3 inserted

SELECT * FROM prices;
#> 1 | 12345.67 | 1.235
#> 2 | 1.26 | NULL
#> 3 | -0.12 | 9.999

SELECT id FROM prices WHERE price = 12345.67;
#> 1

INSERT INTO prices VALUES (4, 999999.996, 0);
#> ERROR 1264 (22003): Out of range value for column 'price' at row 1

INSERT INTO prices VALUES (4, 1, -1);
#> ERROR 1264 (22003): Out of range value, below zero, for column 'rate' at row 1

-- @differs MariaDB has another number for a broken check
INSERT INTO prices VALUES (4, 0.001, 1);
#> ERROR 3819 (HY000): Check constraint 'prices_chk_1' is violated for column 'price' at row 1

UPDATE prices SET price = price / 3 WHERE id = 2;
#> Rows matched: 1  Changed: 1

INSERT INTO prices (id) VALUES (3) ON DUPLICATE KEY UPDATE price = 7.777;
#> 2 inserted

SELECT price FROM prices;
#> 0.42
#> 12345.67
#> 7.78

ALTER TABLE prices MODIFY price DOUBLE(4, 1);
#> ERROR 1264 (22003): Out of range value for column 'price'

ALTER TABLE prices MODIFY price DOUBLE(6, 1);

SELECT price FROM prices;
#> 0.4
#> 12345.7
#> 7.8

CREATE TABLE refused (a FLOAT(2, 3));
#> ERROR 1427 (42000): For float(M,D), double(M,D) or decimal(M,D), M must be >= D (column 'a').

CREATE TABLE refused (a FLOAT(3, 2) DEFAULT 10);
#> ERROR 1067 (42000): Invalid default value for 'a'

-- @quern
ANALYZE TABLE prices;
#> script.prices | analyze | status | OK

-- @differs MariaDB reports a missing table in a row
ANALYZE TABLE missing;
#> ERROR 1146 (42S02): Table 'script.missing' doesn't exist

DO 1 + 1, (SELECT MAX(id) FROM prices), SLEEP(0);

DO missing;
#> ERROR 1054 (42S22): Unknown column 'missing' in 'field list'

-- ALTER VIEW replaces a view, and nothing else.
CREATE VIEW answer AS SELECT 1 AS a;

ALTER VIEW answer (b) AS SELECT 2;

SELECT b FROM answer;
#> 2

ALTER VIEW missing AS SELECT 1;
#> ERROR 1146 (42S02): Table 'script.missing' doesn't exist

ALTER VIEW prices AS SELECT 1;
#> ERROR 1347 (HY000): 'script.prices' is not VIEW

-- A database's collation is that of the tables made afterwards.
CREATE TABLE earlier (word VARCHAR(5));

ALTER DATABASE CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci;

CREATE TABLE later (word VARCHAR(5));

INSERT INTO earlier VALUES ('a');
#> 1 inserted

INSERT INTO later VALUES ('a');
#> 1 inserted

SELECT (SELECT word = 'A' FROM earlier), (SELECT word = 'A' FROM later);
#> 0 | 1

-- @differs MariaDB fails to write the database's file
ALTER DATABASE missing COLLATE utf8mb4_bin;
#> ERROR 1049 (42000): Unknown database 'missing'

-- A named lock is free once it has been released as often as it was taken.
SELECT GET_LOCK('a', 0), GET_LOCK('a', 1), IS_FREE_LOCK('a'), RELEASE_LOCK('a'), IS_FREE_LOCK('a');
#> 1 | 1 | 0 | 1 | 0

SELECT RELEASE_LOCK('a'), RELEASE_LOCK('a'), IS_FREE_LOCK('a'), IS_USED_LOCK('a');
#> 1 | NULL | 1 | NULL

DO GET_LOCK('a', 0), GET_LOCK('a', 0), GET_LOCK('b', 0);

SELECT RELEASE_ALL_LOCKS(), IS_FREE_LOCK('b');
#> 3 | 1

-- @differs MariaDB gives NULL
SELECT GET_LOCK(NULL, 0);
#> ERROR 3057 (42000): Incorrect user-level lock name: it takes 1 to 64 characters

-- @quern
SELECT GET_LOCK('a', 0) FROM prices;
#> ERROR 1235 (42000): Quern does not support GET_LOCK(), unless it is a whole item of a statement's SELECT without FROM or WHERE
