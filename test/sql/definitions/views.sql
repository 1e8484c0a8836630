CREATE TABLE sales (region VARCHAR(9), units INT NOT NULL);
INSERT INTO sales VALUES ('north', 1), ('north', 2), ('south', 5);
#> 3 inserted
CREATE VIEW totals (region, total) AS SELECT region, SUM(units) FROM sales GROUP BY region;
CREATE ALGORITHM = MERGE SQL SECURITY INVOKER VIEW large AS SELECT region FROM totals WHERE total > 3;
SELECT * FROM large;
#> south
INSERT INTO sales VALUES ('north', 4);
#> 1 inserted
SELECT * FROM large;
#> north
#> south
SHOW FULL TABLES;
#> large | VIEW
#> sales | BASE TABLE
#> totals | VIEW
-- @differs It prints the query in its own words
SHOW CREATE VIEW totals;
#> totals | CREATE ALGORITHM=UNDEFINED DEFINER=`root`@`%` SQL SECURITY DEFINER VIEW `totals` (`region`, `total`) AS SELECT region, SUM(units) FROM sales GROUP BY region | utf8mb4 | utf8mb4_0900_bin
-- @differs It has other lengths
DESCRIBE totals;
#> region | varchar(9) | YES | '' | NULL | ''
#> total | decimal(32,0) | YES | '' | NULL | ''

-- Tables and views share their names.
CREATE VIEW totals AS SELECT 1;
#> ERROR 1050 (42S01): Table 'totals' already exists
CREATE VIEW IF NOT EXISTS totals AS SELECT 1;
CREATE TABLE totals (a INT);
#> ERROR 1050 (42S01): Table 'totals' already exists
CREATE OR REPLACE VIEW sales AS SELECT 1;
#> ERROR 1347 (HY000): 'script.sales' is not VIEW
SHOW CREATE VIEW sales;
#> ERROR 1347 (HY000): 'script.sales' is not VIEW
CREATE INDEX i ON totals (region);
#> ERROR 1347 (HY000): 'script.totals' is not BASE TABLE
-- @differs It has a code of its own
DROP TABLE totals;
#> ERROR 1051 (42S02): Unknown table 'script.totals'
-- @differs It has a code of its own
DROP VIEW sales;
#> ERROR 1347 (HY000): 'script.sales' is not VIEW
INSERT INTO large VALUES ('east');
#> ERROR 1471 (HY000): The target table large is a view, and is not insertable-into

CREATE VIEW bad AS SELECT missing FROM sales;
#> ERROR 1054 (42S22): Unknown column 'missing' in 'field list'
CREATE VIEW bad (a, b) AS SELECT 1;
#> ERROR 1353 (HY000): View's SELECT and view's field list have different column counts
CREATE VIEW bad AS SELECT units, units FROM sales;
#> ERROR 1060 (42S21): Duplicate column name 'units'
CREATE VIEW bad AS SELECT @x;
#> ERROR 1351 (HY000): View's SELECT contains a variable or parameter
-- @differs It says that the view being replaced doesn't exist
CREATE OR REPLACE VIEW totals AS SELECT * FROM large;
#> ERROR 1462 (HY000): `script`.`totals` contains view recursion

-- A view never sees a temporary table.
CREATE TEMPORARY TABLE sales (other INT);
CREATE VIEW bad AS SELECT * FROM sales;
#> ERROR 1352 (HY000): View's SELECT refers to a temporary table 'sales'
-- @differs A temporary table hides a view's table there
SELECT * FROM large;
#> north
#> south
DROP TEMPORARY TABLE sales;

CREATE OR REPLACE VIEW totals AS SELECT 'west' AS region, 9 AS total;
SELECT * FROM large;
#> west
DROP VIEW totals;
SELECT * FROM large;
#> ERROR 1356 (HY000): View 'script.large' references invalid table(s) or column(s): Table 'script.totals' doesn't exist
DROP VIEW IF EXISTS totals, large;
SHOW TABLES;
#> sales

-- A star keeps the columns that it had, and literals keep their collation.
USE script;
CREATE TABLE pair (a INT, b INT);
SET NAMES utf8mb4 COLLATE utf8mb4_general_ci;
CREATE VIEW starred AS SELECT *, 'x' = 'X' AS same FROM pair;
SET NAMES utf8mb4 COLLATE utf8mb4_bin;
DROP TABLE pair;
CREATE TABLE pair (c INT, b INT, a INT);
INSERT INTO pair VALUES (3, 2, 1);
#> 1 inserted
SELECT * FROM starred;
#> 1 | 2 | 1
DROP TABLE pair;
CREATE TABLE pair (a INT, c INT);
SELECT * FROM starred;
#> ERROR 1356 (HY000): View 'script.starred' references invalid table(s) or column(s): Unknown column 'b' in 'field list'

-- A table that is made from a view has the types of what the view reads, whatever hides that.
CREATE VIEW firsts AS SELECT a FROM pair;
INSERT INTO pair VALUES (1, 2);
#> 1 inserted
CREATE TEMPORARY TABLE pair (a DECIMAL(5, 2));
CREATE TABLE copied AS SELECT a FROM firsts;
SELECT * FROM copied;
#> 1
