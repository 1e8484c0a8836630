CREATE TABLE t (k INT PRIMARY KEY, n INT NOT NULL DEFAULT 7, s VARCHAR(10));
INSERT INTO t VALUES (1, 10, 'a'), (2, 20, 'b'), (3, 30, 'c');
#> 3 inserted

-- A new row counts once, and a changed one twice.
INSERT INTO t VALUES (1, 1, 'x'), (4, 40, 'd') ON DUPLICATE KEY UPDATE n = n + VALUES(n), s = CONCAT(s, VALUES(s));
#> 3 inserted
SELECT ROW_COUNT();
#> 3

-- Repeats apply in order, to old rows and to new ones. An assignment sees those before it.
INSERT INTO t VALUES (2, 1, 'p'), (5, 1, 'q'), (2, 2, 'r'), (5, 2, 's'), (5, 3, 't'), (3, 4, 'u')
  ON DUPLICATE KEY UPDATE t.n = (VALUES(n) + n * 10), s = CONCAT(VALUES(s), n);
#> 11 inserted
SELECT ROW_COUNT();
#> 11
SELECT * FROM t;
#> 1 | 11 | ax
#> 2 | 2012 | r2012
#> 3 | 304 | u304
#> 4 | 40 | d
#> 5 | 123 | t123

INSERT INTO t (k) VALUES (1) ON DUPLICATE KEY UPDATE n = DEFAULT, s = VALUES(s);
#> 2 inserted
SELECT * FROM t WHERE k = 1;
#> 1 | 7 | NULL

-- @differs MariaDB has no row aliases
INSERT INTO t VALUES (9, 1, 'a'), (9, 2, 'b') AS fresh ON DUPLICATE KEY UPDATE n = t.n + fresh.n;
#> 3 inserted
-- @differs MariaDB has no row aliases
INSERT INTO t (n, k) VALUES (100, 9) AS fresh (amount, id) ON DUPLICATE KEY UPDATE n = n + amount + fresh.id;
#> 2 inserted
-- @differs MariaDB has no row aliases
SELECT * FROM t WHERE k = 9;
#> 9 | 112 | a
-- @differs MariaDB has no row aliases
DELETE FROM t WHERE k = 9;
#> 1 deleted

CREATE TABLE news (id INT, amount INT, note VARCHAR(10));
INSERT INTO news VALUES (1, 5, 'one'), (2, 6, 'two'), (2, 7, 'again'), (6, 8, 'six');
#> 4 inserted
INSERT INTO t (k) SELECT id FROM news ORDER BY amount ON DUPLICATE KEY UPDATE n = n + news.amount, s = note;
#> 7 inserted
INSERT INTO t (k) SELECT id FROM (SELECT id, SUM(amount) AS total FROM news GROUP BY id) AS sums
  ON DUPLICATE KEY UPDATE n = n + total;
#> 6 inserted
SELECT * FROM t;
#> 1 | 17 | one
#> 2 | 2038 | again
#> 3 | 304 | u304
#> 4 | 40 | d
#> 5 | 123 | t123
#> 6 | 15 | NULL

INSERT INTO t (k) VALUES (1), (2), (2) ON DUPLICATE KEY UPDATE n = n - (SELECT SUM(amount) FROM news WHERE id = k);
#> 6 inserted
SELECT * FROM t WHERE k < 3;
#> 1 | 12 | one
#> 2 | 2012 | again

-- A failure leaves every row as it was.
INSERT INTO t (k) VALUES (7), (1) ON DUPLICATE KEY UPDATE n = NULL;
#> ERROR 1048 (23000): NULL is not allowed for column 'n'
INSERT INTO t (k) VALUES (7), (7) ON DUPLICATE KEY UPDATE s = REPEAT('x', 11);
#> ERROR 1406 (22001): Data too long for varchar(10): 'xxxxxxxxxxx' for column 's'
INSERT INTO t (k) VALUES (1) ON DUPLICATE KEY UPDATE missing = 1;
#> ERROR 1054 (42S22): Unknown column 'missing' in 'field list'
INSERT INTO t (k) VALUES (7) ON DUPLICATE KEY UPDATE n = VALUES(missing);
#> ERROR 1054 (42S22): Unknown column 'VALUES().missing' in 'field list'
INSERT INTO t (k) VALUES (1) ON DUPLICATE KEY UPDATE k = 2;
#> ERROR 1062 (23000): Duplicate entry '2' for key 't.PRIMARY'
SELECT * FROM t;
#> 1 | 12 | one
#> 2 | 2012 | again
#> 3 | 304 | u304
#> 4 | 40 | d
#> 5 | 123 | t123
#> 6 | 15 | NULL

-- A key that an update gives up is free for the next row, and one that it takes is not.
INSERT INTO t (k, s) VALUES (1, 'moved'), (1, 'new'), (101, 'again') ON DUPLICATE KEY UPDATE k = k + 100, s = VALUES(s);
#> 5 inserted
INSERT IGNORE INTO t (k) VALUES (5), (6) ON DUPLICATE KEY UPDATE k = k + 1;
#> 3 inserted
INSERT IGNORE INTO t (k) VALUES (2) ON DUPLICATE KEY UPDATE k = k + 1;
#> 1 inserted
SELECT * FROM t;
#> 1 | 7 | new
#> 2 | 2012 | again
#> 201 | 12 | again
#> 3 | 304 | u304
#> 4 | 40 | d
#> 5 | 123 | t123
#> 7 | 15 | NULL

-- Of the rows that a new one meets, only that with its primary key is updated.
CREATE TABLE users (id INT PRIMARY KEY, email VARCHAR(20) COLLATE utf8mb4_general_ci UNIQUE, visits INT);
INSERT INTO users VALUES (1, 'ann', 0), (2, 'bob', 0), (3, 'cy', 0);
#> 3 inserted
INSERT INTO users VALUES (1, 'bob', 1), (8, 'CY', 2), (3, NULL, 3), (9, 'BOB', 4), (4, NULL, 5), (5, NULL, 6)
  ON DUPLICATE KEY UPDATE visits = visits * 10 + VALUES(visits);
#> 10 inserted
INSERT INTO users VALUES (1, 'Ann', 0), (2, 'rob', 0), (6, 'bob', 0) ON DUPLICATE KEY UPDATE email = VALUES(email);
#> 5 inserted
SELECT * FROM users;
#> 1 | Ann | 1
#> 2 | rob | 4
#> 3 | cy | 23
#> 4 | NULL | 5
#> 5 | NULL | 6
#> 6 | bob | 0

CREATE TABLE stock (item INT PRIMARY KEY, held INT, most INT, CONSTRAINT fits CHECK (held <= most),
  changed DATETIME DEFAULT '2000-01-01' ON UPDATE CURRENT_TIMESTAMP);
INSERT INTO stock (item, held, most) VALUES (1, 1, 2), (2, 2, 2), (3, 1, 2);
#> 3 inserted
INSERT INTO stock (item) VALUES (1), (2), (3), (3) ON DUPLICATE KEY UPDATE held = 2;
#> 6 inserted
-- @differs MariaDB has its own error number
INSERT INTO stock (item) VALUES (1) ON DUPLICATE KEY UPDATE held = held + 1;
#> ERROR 3819 (HY000): Check constraint 'fits' is violated for column 'held'
SELECT item, held, changed > '2000-01-01' FROM stock;
#> 1 | 2 | 1
#> 2 | 2 | 0
#> 3 | 2 | 1

CREATE TABLE moments (moment TIMESTAMP PRIMARY KEY, seen TIMESTAMP NULL);
SET time_zone = '+02:00';
INSERT INTO moments VALUES ('2024-01-01 12:00:00', NULL), ('2024-01-02 12:00:00', NULL);
#> 2 inserted
INSERT INTO moments (moment) VALUES ('2024-01-01 12:00:00'), ('2024-01-02 12:00:00'), ('2024-01-02 12:00:00')
  ON DUPLICATE KEY UPDATE seen = COALESCE(seen, VALUES(moment)) + INTERVAL HOUR(moment) MINUTE;
#> 6 inserted
SELECT * FROM moments;
#> 2024-01-01 12:00:00 | 2024-01-01 12:12:00
#> 2024-01-02 12:00:00 | 2024-01-02 12:24:00

-- Rows that go one by one: each assignment still reads the row after others have made strings.
CREATE TABLE visits (id BIGINT PRIMARY KEY, label VARCHAR(20), kind ENUM('z', 'm', 'a'), n INT UNSIGNED);
INSERT INTO visits (id) VALUES (111), (111)
  ON DUPLICATE KEY UPDATE label = CONCAT((id + 0) % 90),
    kind = IF((id + 2) % 7 = 1, NULL, ELT((id + 2) % 3 + 1, 'z', 'm', 'a')), n = IF((id + 0) % 7 = 1, NULL, (id + 0) % 100);
#> 3 inserted
SELECT * FROM visits;
#> 111 | 21 | NULL | 11
