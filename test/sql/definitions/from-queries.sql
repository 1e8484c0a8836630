CREATE TABLE source (id INT PRIMARY KEY, name VARCHAR(5) COLLATE utf8mb4_general_ci DEFAULT 'none', seen TIMESTAMP NULL);
INSERT INTO source VALUES (1, 'a', '2024-01-01 10:00:00'), (2, 'A', NULL);
#> 2 inserted

-- A column that is selected unchanged keeps its definition, but not its keys.
CREATE TABLE copy (extra INT DEFAULT 7, half DOUBLE) AS SELECT *, id / 2 AS half, NULL AS nothing, 1 AS one, id > 1 AS later, CONCAT(name, '!') AS loud FROM source;
SELECT * FROM copy;
#> 7 | 1 | a | 2024-01-01 10:00:00 | 0.5 | NULL | 1 | 0 | a!
#> 7 | 2 | A | NULL | 1 | NULL | 1 | 1 | A!
-- @differs It shows display widths
DESCRIBE copy;
#> extra | int | YES | '' | 7 | ''
#> half | double | YES | '' | NULL | ''
#> id | int | NO | '' | NULL | ''
#> later | int | NO | '' | NULL | ''
#> loud | longtext | YES | '' | NULL | ''
#> name | varchar(5) | YES | '' | none | ''
#> nothing | binary(0) | YES | '' | NULL | ''
#> one | bigint | NO | '' | NULL | ''
#> seen | timestamp | YES | '' | NULL | ''
CREATE TABLE IF NOT EXISTS copy SELECT 1 AS id;
CREATE TABLE copy SELECT 1 AS id;
#> ERROR 1050 (42S01): Table 'copy' already exists
CREATE TABLE no_rows (SELECT id FROM source WHERE id > 5);
SELECT COUNT(*) FROM no_rows;
#> 0

-- A failure leaves no table.
CREATE TABLE bad (UNIQUE (name)) SELECT name FROM source;
#> ERROR 1062 (23000): Duplicate entry 'A' for key 'bad.name'
CREATE TABLE bad (id TINYINT) SELECT id * 100 AS id FROM source;
#> ERROR 1264 (22003): Out of range value for tinyint: 200 for column 'id'
CREATE TABLE bad SELECT id, id FROM source;
#> ERROR 1060 (42S21): Duplicate column name 'id'
CREATE TABLE bad;
#> ERROR 1113 (42000): A table must have at least 1 column
SHOW TABLES;
#> copy
#> no_rows
#> source

-- Text takes the collation of its table, or else of its database.
CREATE DATABASE collated COLLATE utf8mb4_general_ci;
CREATE TABLE collated.inherits (a CHAR(1), b CHAR(1) BINARY);
CREATE TABLE collated.own (a CHAR(1)) COLLATE utf8mb4_bin DEFAULT CHARSET utf8mb4;
INSERT INTO collated.inherits VALUES ('a', 'a');
#> 1 inserted
INSERT INTO collated.own VALUES ('a');
#> 1 inserted
SELECT i.a = 'A', i.b = 'A', o.a = 'A' FROM collated.inherits i, collated.own o;
#> 1 | 0 | 0
DROP DATABASE collated;

-- A quotient is stored with the digits that a query shows.
CREATE TABLE thirds SELECT id / 3 AS third FROM source;
SELECT * FROM thirds;
#> 0.3333
#> 0.6667
