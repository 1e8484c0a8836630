CREATE TABLE t (a INT);
INSERT INTO t VALUES (1), (2), (3);
#> 3 inserted

-- sql_select_limit cuts only what a statement sends, and gives way to a LIMIT.
SET sql_select_limit = 2;
SELECT a FROM t ORDER BY a;
#> 1
#> 2
SELECT a FROM t ORDER BY a LIMIT 3;
#> 1
#> 2
#> 3
SELECT COUNT(*) FROM (SELECT a FROM t) s;
#> 3
SELECT a FROM t UNION SELECT 0 ORDER BY a;
#> 0
#> 1
INSERT INTO t SELECT a + 3 FROM t;
#> 3 inserted
SET sql_select_limit = DEFAULT;
SELECT @@sql_select_limit, COUNT(*) FROM t;
#> 18446744073709551615 | 6

SET STATEMENT sql_select_limit = 1 FOR SELECT a FROM t ORDER BY a;
#> 1
SET STATEMENT time_zone = '+02:00' FOR SELECT FROM_UNIXTIME(0);
#> 1970-01-01 02:00:00
SET STATEMENT time_zone = '+02:00' FOR SELECT nothing;
#> ERROR 1054 (42S22): Unknown column 'nothing' in 'field list'
SELECT @@time_zone, @@sql_select_limit;
#> +00:00 | 18446744073709551615
-- @quern
SET STATEMENT autocommit = 0 FOR SELECT 1;
#> ERROR 1235 (42000): Quern does not support SET STATEMENT autocommit. Set it for the session

-- @differs Its SLEEP gives 1 when it is interrupted.
SET STATEMENT max_statement_time = 0.01 FOR SELECT SLEEP(60);
#> ERROR 1969 (70100): Query execution was interrupted, maximum statement execution time exceeded
SET max_statement_time = 100.5;
SELECT @@max_statement_time = 100.5;
#> 1
/*M!100100 SET max_statement_time = 0 */;
SHOW VARIABLES LIKE 'max_statement_time';
#> max_statement_time | 0.000000
SELECT 1 /*!40101 + 1 */ /*M!100100 + 10 */ /*M!999999 + 100 */ /*!99999 + 1000 */;
#> 12

-- A dump relaxes the mode and puts it back. Quern stays strict, and says so.
SET @mode = @@sql_mode, sql_mode = 'NO_AUTO_VALUE_ON_ZERO';
-- @quern
SHOW WARNINGS;
#> Warning | 1235 | Quern is always strict, so sql_mode keeps STRICT_TRANS_TABLES, NO_ZERO_IN_DATE, NO_ZERO_DATE, ERROR_FOR_DIVISION_BY_ZERO, NO_ENGINE_SUBSTITUTION
-- @quern
SELECT @@sql_mode;
#> NO_AUTO_VALUE_ON_ZERO,STRICT_TRANS_TABLES,NO_ZERO_IN_DATE,NO_ZERO_DATE,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION
-- @quern
INSERT INTO t VALUES ('many');
#> ERROR 1366 (HY000): Incorrect integer value: 'many' for column 'a' at row 1
SET sql_mode = @mode;
SELECT @@sql_mode = @mode, @@warning_count;
#> 1 | 0
SET sql_mode = 'FAST';
#> ERROR 1231 (42000): Variable 'sql_mode' can't be set to the value of 'FAST'. It takes: ONLY_FULL_GROUP_BY, NO_AUTO_VALUE_ON_ZERO, STRICT_TRANS_TABLES, NO_ZERO_IN_DATE, NO_ZERO_DATE, ERROR_FOR_DIVISION_BY_ZERO, NO_ENGINE_SUBSTITUTION, STRICT_ALL_TABLES, TRADITIONAL, NO_AUTO_CREATE_USER, NO_DIR_IN_CREATE
-- @quern
SET sql_mode = 'ANSI_QUOTES';
#> ERROR 1235 (42000): Quern does not support the SQL mode ANSI_QUOTES. Leave it out of sql_mode
-- @quern
SET sql_mode = CONCAT(@@sql_mode, ',NO_BACKSLASH_ESCAPES');
#> ERROR 1235 (42000): Quern does not support the SQL mode NO_BACKSLASH_ESCAPES. Leave it out of sql_mode
-- @quern
SET sql_mode = 'PIPES_AS_CONCAT';
#> ERROR 1235 (42000): Quern does not support the SQL mode PIPES_AS_CONCAT. Leave it out of sql_mode

SET sql_notes = 0;
DROP TABLE IF EXISTS nothing;
SHOW WARNINGS;
#> (no rows)

SET collation_server = 'utf8mb4_unicode_ci';
CREATE DATABASE script_collated;
SELECT default_collation_name FROM information_schema.schemata WHERE schema_name = 'script_collated';
#> utf8mb4_unicode_ci
DROP DATABASE script_collated;

SET autocommit = 0;
SELECT @@in_transaction;
#> 0
INSERT INTO t VALUES (7);
#> 1 inserted
SELECT @@in_transaction;
#> 1
ROLLBACK;
