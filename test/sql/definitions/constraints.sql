-- A check refuses a row only where it is false.
CREATE TABLE span (
  id INT PRIMARY KEY, low INT CHECK (low >= 0), high INT, name VARCHAR(9) CHECK (name <> ''),
  CONSTRAINT ordered CHECK (low <= span.high)
);
INSERT INTO span VALUES (1, 1, 2, 'a'), (2, NULL, 0, NULL);
#> 2 inserted
-- @differs MariaDB's number for a broken check is 4025
INSERT INTO span VALUES (3, 1, 2, 'b'), (4, -1, 2, 'c');
#> ERROR 3819 (HY000): Check constraint 'span_chk_1' is violated for column 'low' at row 2
-- @differs MariaDB's number for a broken check is 4025
INSERT INTO span SELECT id + 10, low, high, '' FROM span;
#> ERROR 3819 (HY000): Check constraint 'span_chk_2' is violated for column 'name'
-- @differs MariaDB's number for a broken check is 4025
UPDATE span SET high = 0 WHERE id = 1;
#> ERROR 3819 (HY000): Check constraint 'ordered' is violated for column 'low'
-- @differs MariaDB's number for a broken check is 4025
INSERT INTO span VALUES (1, 0, 0, 'x') ON DUPLICATE KEY UPDATE low = 3;
#> ERROR 3819 (HY000): Check constraint 'ordered' is violated for column 'low'
-- @differs MariaDB's number for a broken check is 4025
REPLACE INTO span VALUES (1, 3, 2, 'x');
#> ERROR 3819 (HY000): Check constraint 'ordered' is violated for column 'low' at row 1
UPDATE span SET high = 5;
#> Rows matched: 2  Changed: 2
SELECT * FROM span;
#> 1 | 1 | 5 | a
#> 2 | NULL | 5 | NULL

-- @differs MariaDB's number for a broken check is 4025
ALTER TABLE span ADD CHECK (high < 5);
#> ERROR 3819 (HY000): Check constraint 'span_chk_3' is violated.
-- @differs MariaDB's number for a broken check is 4025
ALTER TABLE span ADD extra INT DEFAULT 0 CHECK (extra > 0);
#> ERROR 3819 (HY000): Check constraint 'span_chk_3' is violated.
ALTER TABLE span ADD CONSTRAINT small CHECK (high < 6), RENAME COLUMN low TO `the low`;
-- @differs MariaDB's number for a broken check is 4025
INSERT INTO span VALUES (5, 4, 3, 'e');
#> ERROR 3819 (HY000): Check constraint 'ordered' is violated for column 'the low' at row 1
-- @differs MariaDB has no number for it
ALTER TABLE span DROP high;
#> ERROR 3959 (HY000): Check constraint 'ordered' uses a column, hence that column cannot be dropped.
ALTER TABLE span DROP name, DROP CONSTRAINT small;
-- @quern
ALTER TABLE span ALTER CHECK ordered NOT ENFORCED;
-- @quern
INSERT INTO span VALUES (6, 9, 8);
#> 1 inserted
-- @quern
ALTER TABLE span ALTER CHECK ordered ENFORCED;
#> ERROR 3819 (HY000): Check constraint 'ordered' is violated.

-- @differs MariaDB has other numbers
CREATE TABLE bad (x INT CHECK (x > RAND()));
#> ERROR 3814 (HY000): An expression of a check constraint 'bad_chk_1' contains disallowed function: rand
-- @differs MariaDB has other numbers
CREATE TABLE bad (x DATE CHECK (x < CURRENT_DATE));
#> ERROR 3814 (HY000): An expression of a check constraint 'bad_chk_1' contains disallowed function: current_date
-- @differs MariaDB has other numbers
CREATE TABLE bad (x INT CHECK (x IN (SELECT 1)));
#> ERROR 3814 (HY000): An expression of a check constraint 'bad_chk_1' contains a subquery
-- @differs MariaDB has other numbers
CREATE TABLE bad (x INT AUTO_INCREMENT KEY CHECK (x > 0));
#> ERROR 3818 (HY000): Check constraint 'bad_chk_1' cannot refer to an auto-increment column.
-- @differs MariaDB has other numbers
CREATE TABLE bad (x INT, CONSTRAINT c CHECK (x > 0), CONSTRAINT c CHECK (x > 1));
#> ERROR 3822 (HY000): Duplicate check constraint name 'c'.
CREATE TABLE bad (x INT CHECK (y > 0));
#> ERROR 1054 (42S22): Unknown column 'y' in 'field list'

-- A default is computed for each row, and whatever reads it sees the value that is stored.
CREATE TABLE item (
  n INT DEFAULT 4, twice INT DEFAULT (n * 2), code CHAR(36) DEFAULT (UUID()), head CHAR(8) DEFAULT (LEFT(code, 8)),
  price DECIMAL(5,2) UNSIGNED, made DATETIME DEFAULT '2001-01-01' ON UPDATE CURRENT_TIMESTAMP
);
INSERT INTO item (n) VALUES (1), (2);
#> 2 inserted
INSERT INTO item (n, twice) VALUES (DEFAULT, DEFAULT);
#> 1 inserted
INSERT INTO item (n, twice) VALUES (5, DEFAULT), (6, 0);
#> 2 inserted
INSERT INTO item (n) SELECT n + 10 FROM item WHERE n < 3;
#> 2 inserted
SELECT n, twice, head = LEFT(code, 8), DEFAULT(n) FROM item;
#> 1 | 2 | 1 | 4
#> 11 | 22 | 1 | 4
#> 12 | 24 | 1 | 4
#> 2 | 4 | 1 | 4
#> 4 | 8 | 1 | 4
#> 5 | 10 | 1 | 4
#> 6 | 0 | 1 | 4
ALTER TABLE item ADD token CHAR(36) DEFAULT (UUID());
SELECT COUNT(*), COUNT(DISTINCT code), COUNT(DISTINCT token) FROM item;
#> 7 | 7 | 7
UPDATE item SET n = DEFAULT(n) + 100 WHERE n = 1;
#> Rows matched: 1  Changed: 1
UPDATE item SET n = 2 WHERE n = 2;
#> Rows matched: 1  Changed: 0
SELECT n FROM item WHERE made > '2001-01-01';
#> 104
INSERT INTO item (n) VALUES (DEFAULT(n) + 1);
#> 1 inserted
INSERT INTO item (price) VALUES (-1);
#> ERROR 1264 (22003): Out of range value, below zero, for column 'price' at row 1
UPDATE item SET price = -0.5;
#> ERROR 1264 (22003): Out of range value, below zero, for column 'price'
-- @differs Quern prints types as MySQL does
DESCRIBE item;
#> code | char(36) | YES | '' | UUID() | DEFAULT_GENERATED
#> head | char(8) | YES | '' | LEFT(`code`, 8) | DEFAULT_GENERATED
#> made | datetime | YES | '' | 2001-01-01 00:00:00 | on update CURRENT_TIMESTAMP
#> n | int | YES | '' | 4 | ''
#> price | decimal(5,2) unsigned | YES | '' | NULL | ''
#> token | char(36) | YES | '' | UUID() | DEFAULT_GENERATED
#> twice | int | YES | '' | `n` * 2 | DEFAULT_GENERATED
-- @differs MariaDB has other numbers
ALTER TABLE item DROP n;
#> ERROR 3769 (HY000): Default value expression of column 'twice' uses a column, hence that column cannot be dropped.
-- @differs MariaDB has other numbers
CREATE TABLE bad (x INT DEFAULT (y), y INT DEFAULT (x));
#> ERROR 3769 (HY000): Default value expression of column 'x' cannot refer to itself, or to a later column whose default is an expression.
CREATE TABLE bad (x INT ON UPDATE CURRENT_TIMESTAMP);
#> ERROR 1294 (HY000): Invalid ON UPDATE clause for 'x' column
CREATE TABLE bad (x DOUBLE UNSIGNED DEFAULT -1);
#> ERROR 1067 (42000): Invalid default value for 'x'
CREATE TABLE codes (code CHAR(2) CHARACTER SET ascii COLLATE ascii_general_ci) SELECT 'de' AS code;
SELECT * FROM codes WHERE code = 'DE';
#> de

CREATE TABLE mixed (id INT AUTO_INCREMENT KEY, a INT, e ENUM('1','x') NOT NULL DEFAULT (CONCAT(a)), r DOUBLE DEFAULT (RAND()));
INSERT INTO mixed (a, e, r) VALUES (1, DEFAULT, DEFAULT), (7, 'x', DEFAULT);
#> 2 inserted
INSERT INTO mixed (a, e, r) VALUES ((SELECT 1), DEFAULT, DEFAULT), (8, 'x', DEFAULT);
#> 2 inserted
SELECT a, e, (SELECT COUNT(DISTINCT r) FROM mixed) FROM mixed;
#> 1 | 1 | 4
#> 1 | 1 | 4
#> 7 | x | 4
#> 8 | x | 4

-- A foreign key is recorded, and not enforced.
CREATE TABLE parent (id INT PRIMARY KEY, name CHAR(1));
CREATE TABLE child (parent_id INT, CONSTRAINT owner FOREIGN KEY (parent_id) REFERENCES parent (id) ON DELETE CASCADE);
-- @quern
SHOW WARNINGS;
#> Warning | 1235 | Quern records a FOREIGN KEY, but does not enforce it
INSERT INTO parent VALUES (1, 'a'), (2, 'b');
#> 2 inserted
-- @quern
INSERT INTO child VALUES (1), (9);
#> 2 inserted
-- @quern
SELECT COUNT(*) FROM child JOIN parent ON id = parent_id;
#> 1
RENAME TABLE parent TO elder;
ALTER TABLE elder RENAME COLUMN id TO number;
-- A deletion that should cascade is refused, since it would leave the children behind.
-- @quern
DELETE FROM elder WHERE number = 1;
#> ERROR 1235 (42000): Quern does not support ON DELETE CASCADE, which foreign key 'owner' of table 'child' asks for. Change that table's rows first, drop the key, or SET foreign_key_checks = 0
-- @quern
REPLACE INTO elder VALUES (1, 'c');
#> ERROR 1235 (42000): Quern does not support ON DELETE CASCADE, which foreign key 'owner' of table 'child' asks for. Change that table's rows first, drop the key, or SET foreign_key_checks = 0
-- Rows that nothing refers to can go.
REPLACE INTO elder VALUES (30, 'n'), (40, 'n');
UPDATE elder SET name = 'm' WHERE number = 30;
#> Rows matched: 1  Changed: 1
DELETE FROM elder WHERE number >= 30;
#> 2 deleted
BEGIN;
-- @quern
DELETE FROM child WHERE parent_id = 1;
#> 1 deleted
DELETE FROM elder WHERE number = 1;
#> 1 deleted
ROLLBACK;
UPDATE elder SET name = 'z';
#> Rows matched: 2  Changed: 2
SET foreign_key_checks = 0;
DELETE FROM elder WHERE number = 1;
#> 1 deleted
SET foreign_key_checks = 1;
-- @differs MariaDB reports the key's index
ALTER TABLE child ADD x INT, DROP parent_id;
#> ERROR 1828 (HY000): Cannot drop a column needed in a foreign key constraint 'owner'
ALTER TABLE child DROP FOREIGN KEY owner, DROP INDEX owner;
DELETE FROM elder;
#> 1 deleted

-- An ASCII column takes no other character.
CREATE TABLE tokens (token VARCHAR(9) CHARACTER SET ascii COLLATE ascii_bin, note VARCHAR(9));
INSERT INTO tokens VALUES ('e', 'é'), (NULL, NULL);
#> 2 inserted
INSERT INTO tokens (token) VALUES ('é');
#> ERROR 1366 (HY000): Incorrect string value, outside ASCII, for column 'token' at row 1
UPDATE tokens SET token = note;
#> ERROR 1366 (HY000): Incorrect string value, outside ASCII, for column 'token'
ALTER TABLE tokens MODIFY note VARCHAR(9) CHARACTER SET ascii;
#> ERROR 1366 (HY000): Incorrect string value, outside ASCII, for column 'note'
ALTER TABLE tokens ADD other CHAR(1) CHARACTER SET ascii DEFAULT 'é';
#> ERROR 1067 (42000): Invalid default value for 'other'
-- @quern
SHOW CREATE TABLE tokens;
#> tokens | 0x435245415445205441424C452060746F6B656E736020280A202060746F6B656E602076617263686172283929204348415241435445522053455420617363696920434F4C4C4154452061736369695F62696E2044454641554C54204E554C4C2C0A2020606E6F74656020766172636861722839292044454641554C54204E554C4C0A292044454641554C5420434841525345543D757466386D6234202F2A21383030313720434F4C4C4154453D757466386D62345F303930305F62696E202A2F202F2A4D2131303130303020434F4C4C4154453D757466386D62345F6E6F7061645F62696E202A2F
ALTER TABLE tokens CONVERT TO CHARACTER SET utf8mb4;
UPDATE tokens SET token = note;
#> Rows matched: 2  Changed: 1
-- @quern
CREATE TABLE plain (word TEXT) DEFAULT CHARSET = ascii;
#> ERROR 1235 (42000): Quern does not support the character set 'ascii': text is utf8mb4
