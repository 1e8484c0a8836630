CREATE TABLE t (a INT);
INSERT INTO t VALUES (1);
#> 1 inserted

-- It hides the table that its own query read.
CREATE TEMPORARY TABLE t (PRIMARY KEY (a)) AS SELECT a + 1 AS a FROM t;
CREATE TEMPORARY TABLE t (b INT);
#> ERROR 1050 (42S01): Table 't' already exists
CREATE TEMPORARY TABLE IF NOT EXISTS t (b INT);
INSERT INTO t VALUES (3);
#> 1 inserted
INSERT INTO t VALUES (4), (2);
#> ERROR 1062 (23000): Duplicate entry '2' for key 't.PRIMARY'
SELECT * FROM t;
#> 2
#> 3
DROP INDEX `PRIMARY` ON t;
INSERT INTO t VALUES (2);
#> 1 inserted
SELECT * FROM t;
#> 2
#> 2
#> 3

DROP TABLE t;
SELECT * FROM t;
#> 1
DROP TEMPORARY TABLE t;
#> ERROR 1051 (42S02): Unknown table 'script.t'
CREATE TEMPORARY TABLE unlisted (a INT);
SHOW TABLES;
#> t
SELECT * FROM unlistd;
#> ERROR 1146 (42S02): Table 'script.unlistd' doesn't exist; did you mean 'unlisted'?
-- @differs It needs no database for a temporary table
CREATE TEMPORARY TABLE nowhere.t (a INT);
#> ERROR 1049 (42000): Unknown database 'nowhere'
