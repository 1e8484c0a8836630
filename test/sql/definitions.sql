-- Databases hold tables, and a name may say which.
CREATE DATABASE shop;
CREATE DATABASE shop;
#> ERROR 1007 (HY000): Can't create database 'shop'; database exists
CREATE TABLE shop.items (id INT);
CREATE TABLE items (name TEXT);
INSERT INTO shop.items VALUES (1);
#> 1 inserted
INSERT INTO items VALUES ('local');
#> 1 inserted
SELECT shop.items.id FROM shop.items;
#> 1
USE shop;
SELECT DATABASE(), items.* FROM items;
#> shop | 1
USE nowhere;
#> ERROR 1049 (42000): Unknown database 'nowhere'
SELECT * FROM script.items;
#> local
DROP DATABASE shop;
SELECT * FROM items;
#> ERROR 1046 (3D000): No database selected
CREATE TABLE orphan (id INT);
#> ERROR 1046 (3D000): No database selected
DROP DATABASE shop;
#> ERROR 1008 (HY000): Can't drop database 'shop'; database doesn't exist
USE script;
SELECT * FROM shop.items;
#> ERROR 1146 (42S02): Table 'shop.items' doesn't exist
CREATE TABLE shop.items (id INT);
#> ERROR 1049 (42000): Unknown database 'shop'

-- A table that is made again has none of the old one's rows or columns.
CREATE TABLE items (id INT);
#> ERROR 1050 (42S01): Table 'items' already exists
DROP TABLE items;
SELECT * FROM items;
#> ERROR 1146 (42S02): Table 'script.items' doesn't exist
DROP TABLE items;
#> ERROR 1051 (42S02): Unknown table 'script.items'
CREATE TABLE items (id INT);
SELECT * FROM items;
#> (no rows)
SELECT name FROM items;
#> ERROR 1054 (42S22): Unknown column 'name' in 'field list'

-- Table names have case. Column names do not, and keep the spelling that the query gives them.
CREATE TABLE Items (Id INT, `from` INT, `two words` INT, `back``tick` INT, größe INT);
INSERT INTO Items (ID, `FROM`, `Two Words`, `back``tick`, GRÖßE) VALUES (1, 2, 3, 4, 5);
#> 1 inserted
-- @columns
SELECT * FROM Items;
#> columns: Id | from | two words | back`tick | größe
#> 1 | 2 | 3 | 4 | 5
-- @columns
SELECT iD, Items.`from`, Id + 1, Id AS alias, 'text', Id 'quoted' FROM Items;
#> columns: iD | from | Id + 1 | alias | text | quoted
#> 1 | 2 | 2 | 1 | text | 1
SELECT COUNT(*) FROM items;
#> 0
SHOW TABLES;
#> Items
#> items
DROP TABLE IF EXISTS items, missing, Items;
SHOW TABLES;
#> (no rows)

-- What a dump writes around a definition.
CREATE TABLE `dumped` (
  `id` int(11) NOT NULL COMMENT 'a key',
  `price` decimal(8,2) DEFAULT NULL,
  `note` varchar(20) NOT NULL DEFAULT ''
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COMMENT='items';
INSERT INTO dumped (id) VALUES (1);
#> 1 inserted
SELECT * FROM dumped;
#> 1 | NULL | ''

-- Definitions that make no sense.
CREATE TABLE bad (a INT, A INT);
#> ERROR 1060 (42S21): Duplicate column name 'A'
CREATE TABLE bad ();
#> ERROR 1064 (42000): You have an error in your SQL syntax; expected a name near ')' at line 1
CREATE TABLE bad (a VARCHAR);
#> ERROR 1064 (42000): You have an error in your SQL syntax; expected a length near ')' at line 1
CREATE TABLE bad (a CHAR(256));
#> ERROR 1074 (42000): Column length too big for column 'a' (max = 255); use BLOB or TEXT instead
CREATE TABLE bad (a DECIMAL(5, 6));
#> ERROR 1427 (42000): For float(M,D), double(M,D) or decimal(M,D), M must be >= D (column 'a').
CREATE TABLE bad (a DATETIME(7));
#> ERROR 1426 (42000): Too-big precision 7 specified for 'a'. Maximum is 6.
CREATE TABLE bad (a TINYINT DEFAULT 128);
#> ERROR 1067 (42000): Invalid default value for 'a'
CREATE TABLE bad (a INT NOT NULL DEFAULT NULL);
#> ERROR 1067 (42000): Invalid default value for 'a'
CREATE TABLE bad (a DATE DEFAULT '2023-02-29');
#> ERROR 1067 (42000): Invalid default value for 'a'
CREATE TABLE bad (`` INT);
#> ERROR 1166 (42000): Incorrect column name ''
CREATE TABLE bad (a_name_of_sixty_five_characters_is_one_more_than_mysql_will_allow INT);
#> ERROR 1059 (42000): Identifier name 'a_name_of_sixty_five_characters_is_one_more_than_mysql_will_allow' is too long: the limit is 64 characters
-- @quern
CREATE TABLE bad (a INT) ORDER BY (b);
#> ERROR 1072 (42000): Key column 'b' doesn't exist in table

-- A clause that would change results or stored data is refused by name, never ignored.
-- @quern
CREATE TABLE bad (a DECIMAL(39, 0));
#> ERROR 1426 (42000): Too-big precision 39 specified for 'a'. Maximum is 38.
-- @quern
CREATE TABLE bad (a TEXT COLLATE utf8mb4_turkish_ci);
#> ERROR 1235 (42000): Quern does not support the collation 'utf8mb4_turkish_ci': it has utf8mb4_0900_bin, utf8mb4_0900_ai_ci, utf8mb4_0900_as_ci, utf8mb4_0900_as_cs, utf8mb4_bin, utf8mb4_general_ci, utf8mb4_unicode_ci, utf8mb4_unicode_520_ci
-- @quern
CREATE TABLE bad (a INT(5) ZEROFILL);
#> ERROR 1235 (42000): Quern does not support ZEROFILL: use LPAD() where the zeros are to be shown
SHOW TABLES;
#> dumped
