CREATE TABLE stock (id INT AUTO_INCREMENT PRIMARY KEY, units INT DEFAULT 1 CHECK (units > 0)) AUTO_INCREMENT = 10;
INSERT INTO stock (units) VALUES (5), (6);
#> 2 inserted

-- LIKE copies the definition, and neither the rows nor the counter.
CREATE TABLE fresh LIKE stock;
INSERT INTO fresh VALUES ();
#> 1 inserted
SELECT * FROM fresh;
#> 1 | 1
CREATE TABLE fresh (LIKE stock);
#> ERROR 1050 (42S01): Table 'fresh' already exists
CREATE TABLE other LIKE missing;
#> ERROR 1146 (42S02): Table 'script.missing' doesn't exist

RENAME TABLE stock TO spare, fresh TO stock, spare TO fresh;
SELECT * FROM fresh;
#> 10 | 5
#> 11 | 6
-- One failure undoes all.
RENAME TABLE stock TO spare, fresh TO spare;
#> ERROR 1050 (42S01): Table 'spare' already exists
RENAME TABLE stock TO spare, missing TO other;
#> ERROR 1146 (42S02): Table 'script.missing' doesn't exist
ALTER TABLE stock ADD extra INT, RENAME TO fresh;
#> ERROR 1050 (42S01): Table 'fresh' already exists
SELECT * FROM stock;
#> 1 | 1
CREATE VIEW shown AS SELECT units FROM stock;
RENAME TABLE shown TO seen;
SELECT * FROM seen;
#> 1

TRUNCATE TABLE fresh;
INSERT INTO fresh VALUES ();
#> 1 inserted
SELECT * FROM fresh;
#> 1 | 1
TRUNCATE missing;
#> ERROR 1146 (42S02): Table 'script.missing' doesn't exist

CREATE OR REPLACE TABLE fresh (name CHAR(3)) SELECT 'new' AS name;
-- @differs MariaDB cannot read the table that it replaces
CREATE OR REPLACE TABLE fresh AS SELECT CONCAT(name, 'er') AS name FROM fresh;
-- @differs MariaDB drops the table first
CREATE OR REPLACE TABLE fresh (x INT PRIMARY KEY) SELECT 1 AS x UNION ALL SELECT 1;
#> ERROR 1062 (23000): Duplicate entry '1' for key 'fresh.PRIMARY'
-- @differs The statements above
SELECT * FROM fresh;
#> newer

-- @quern
UNDROP TABLE fresh;
#> ERROR 1050 (42S01): Table 'fresh' already exists; use UNDROP TABLE ... AS another_name
-- @quern
UNDROP TABLE fresh AS earlier;
-- @quern
SELECT * FROM earlier;
#> new
DROP TABLE stock;
-- @quern
UNDROP TABLE stock;
-- @quern
SELECT * FROM stock;
#> 1 | 1
-- @quern
DROP TABLE stock PURGE;
-- @quern
UNDROP TABLE stock;
#> ERROR 1146 (42S02): Can't undrop 'script.stock': no table of that name was dropped, without PURGE, within the retention period (--retention)

CREATE TEMPORARY TABLE scratch (x INT);
INSERT INTO scratch VALUES (1);
#> 1 inserted
CREATE TEMPORARY TABLE twin LIKE scratch;
CREATE OR REPLACE TEMPORARY TABLE twin SELECT x + 1 AS y FROM scratch;
RENAME TABLE twin TO kept;
TRUNCATE scratch;
SELECT (SELECT COUNT(*) FROM scratch), y FROM kept;
#> 0 | 2

-- The counter never falls to a value that is in use.
CREATE TABLE ticket (id SERIAL, name CHAR(1));
INSERT INTO ticket (name) VALUES ('a'), ('b');
#> 2 inserted
ALTER TABLE ticket AUTO_INCREMENT = 100;
INSERT INTO ticket (name) VALUES ('c');
#> 1 inserted
DELETE FROM ticket WHERE name = 'c';
#> 1 deleted
ALTER TABLE ticket AUTO_INCREMENT = 1;
INSERT INTO ticket (name) VALUES ('d');
#> 1 inserted
ALTER TABLE ticket MODIFY id SMALLINT NOT NULL AUTO_INCREMENT;
INSERT INTO ticket (name) VALUES ('e');
#> 1 inserted
SELECT * FROM ticket;
#> 1 | a
#> 2 | b
#> 3 | d
#> 4 | e
ALTER TABLE ticket DROP INDEX id;
#> ERROR 1075 (42000): Incorrect table definition; there can be only one auto column and it must be defined as a key

CREATE TABLE plain (x INT);
INSERT INTO plain VALUES (7), (8), (9);
#> 3 inserted
ALTER TABLE plain ADD id INT AUTO_INCREMENT PRIMARY KEY FIRST;
INSERT INTO plain (x) VALUES (20);
#> 1 inserted
SELECT COUNT(DISTINCT id), MIN(id), MAX(id) FROM plain;
#> 4 | 1 | 4
ALTER TABLE plain DROP id, MODIFY x INT AUTO_INCREMENT PRIMARY KEY;
INSERT INTO plain VALUES ();
#> 1 inserted
SELECT * FROM plain;
#> 20
#> 21
#> 7
#> 8
#> 9
CREATE TABLE numbered (id INT AUTO_INCREMENT PRIMARY KEY) SELECT x FROM plain ORDER BY x DESC;
SELECT * FROM numbered;
#> 1 | 21
#> 2 | 20
#> 3 | 9
#> 4 | 8
#> 5 | 7

CREATE TABLE bad (id INT AUTO_INCREMENT);
#> ERROR 1075 (42000): Incorrect table definition; there can be only one auto column and it must be defined as a key
CREATE TABLE bad (id CHAR(3) AUTO_INCREMENT PRIMARY KEY);
#> ERROR 1063 (42000): Incorrect column specifier for column 'id': AUTO_INCREMENT needs an integer type
CREATE TABLE bad (id INT AUTO_INCREMENT DEFAULT 1 PRIMARY KEY);
#> ERROR 1067 (42000): Invalid default value for 'id'
