-- MySQL Connector/J 9.1 against a server reporting >= 8.0.3: connect, session calls, getTables, getPrimaryKeys, keywords (example values; getColumns is one query on COLUMNS using CASE, UPPER, LOCATE, CONCAT, IF and LIKE)
/* mysql-connector-j-9.1.0 */SELECT  @@session.auto_increment_increment AS auto_increment_increment, @@character_set_client AS character_set_client, @@character_set_connection AS character_set_connection, @@character_set_results AS character_set_results, @@character_set_server AS character_set_server, @@collation_server AS collation_server, @@collation_connection AS collation_connection, @@init_connect AS init_connect, @@interactive_timeout AS interactive_timeout, @@license AS license, @@lower_case_table_names AS lower_case_table_names, @@max_allowed_packet AS max_allowed_packet, @@net_write_timeout AS net_write_timeout, @@performance_schema AS performance_schema, @@sql_mode AS sql_mode, @@system_time_zone AS system_time_zone, @@time_zone AS time_zone, @@transaction_isolation AS transaction_isolation, @@wait_timeout AS wait_timeout;
SET NAMES utf8mb4;
SET character_set_results = NULL;
SET autocommit=1;
SELECT @@session.transaction_isolation;
SELECT @@session.transaction_read_only;
SET SESSION TRANSACTION READ ONLY;
SET SESSION TRANSACTION READ WRITE;
SET sql_select_limit=200;
SET sql_select_limit=DEFAULT;
SET net_write_timeout=600;
USE `shop`;
SHOW WARNINGS;
SHOW DATABASES;
SELECT USER();
SELECT WORD FROM INFORMATION_SCHEMA.KEYWORDS WHERE RESERVED=1 ORDER BY WORD;
SELECT TABLE_SCHEMA AS TABLE_CAT, NULL AS TABLE_SCHEM, TABLE_NAME, CASE WHEN TABLE_TYPE='BASE TABLE' THEN CASE WHEN TABLE_SCHEMA = 'mysql' OR TABLE_SCHEMA = 'performance_schema' THEN 'SYSTEM TABLE' ELSE 'TABLE' END WHEN TABLE_TYPE='TEMPORARY' THEN 'LOCAL_TEMPORARY' ELSE TABLE_TYPE END AS TABLE_TYPE, TABLE_COMMENT AS REMARKS, NULL AS TYPE_CAT, NULL AS TYPE_SCHEM, NULL AS TYPE_NAME, NULL AS SELF_REFERENCING_COL_NAME, NULL AS REF_GENERATION FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = 'shop' AND TABLE_NAME LIKE '%' HAVING TABLE_TYPE IN ('TABLE','VIEW',null,null,null) ORDER BY TABLE_TYPE, TABLE_SCHEMA, TABLE_NAME;
SELECT TABLE_SCHEMA AS TABLE_CAT, NULL AS TABLE_SCHEM, TABLE_NAME, COLUMN_NAME, SEQ_IN_INDEX AS KEY_SEQ, 'PRIMARY' AS PK_NAME FROM INFORMATION_SCHEMA.STATISTICS WHERE TABLE_SCHEMA = 'shop' AND TABLE_NAME = 'orders' AND INDEX_NAME='PRIMARY' ORDER BY TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, SEQ_IN_INDEX;
KILL QUERY 987654;

-- go-sql-driver/mysql: silent on connect by default; these follow DSN options or transactions
SELECT @@max_allowed_packet;
SET NAMES utf8mb4 COLLATE utf8mb4_unicode_ci;
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
START TRANSACTION READ ONLY;
COMMIT;

-- Grafana: schema pickers, then its time macros expanded inside example queries
SHOW databases;
SELECT table_name FROM information_schema.tables WHERE table_schema = database() ORDER BY table_name;
SELECT column_name, data_type FROM information_schema.columns WHERE table_schema = 'shop' AND table_name = 'orders' ORDER BY column_name;
SELECT UNIX_TIMESTAMP(placed) DIV 300 * 300 AS "time", avg(amount) FROM orders WHERE placed BETWEEN FROM_UNIXTIME(1704067200) AND FROM_UNIXTIME(1704240000) GROUP BY 1 ORDER BY 1;
SELECT UNIX_TIMESTAMP(placed) as time_sec, amount FROM orders WHERE placed BETWEEN '2024-01-01T00:00:00Z' AND '2024-01-03T00:00:00Z';

-- Metabase, on top of the MariaDB JDBC group: sync and time buckets, as its query builder writes them
SELECT @@GLOBAL.time_zone AS global_tz, @@system_time_zone AS system_tz, time_format(   timediff(      now(), convert_tz(now(), @@GLOBAL.time_zone, '+00:00')   ),   '%H:%i' ) AS 'offset';
SET @@session.time_zone = 'UTC';
SHOW VARIABLES LIKE 'partial_revokes';
SHOW GRANTS FOR CURRENT_USER();
SELECT TABLE_SCHEMA TABLE_CAT, NULL TABLE_SCHEM, TABLE_NAME, IF(TABLE_TYPE='BASE TABLE' or TABLE_TYPE='SYSTEM VERSIONED', 'TABLE', TABLE_TYPE) as TABLE_TYPE, TABLE_COMMENT REMARKS, NULL TYPE_CAT, NULL TYPE_SCHEM, NULL TYPE_NAME, NULL SELF_REFERENCING_COL_NAME, NULL REF_GENERATION FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = database() AND  TABLE_TYPE IN ('BASE TABLE','SYSTEM VERSIONED','PARTITIONED TABLE' ,'VIEW','FOREIGN TABLE','MATERIALIZED VIEW','EXTERNAL TABLE') ORDER BY TABLE_TYPE, TABLE_SCHEMA, TABLE_NAME;
SELECT c.column_name AS `name`, c.ordinal_position - 1 AS `database-position`, NULL AS `table-schema`, c.table_name AS `table-name`, IF(column_type = 'tinyint(1)', 'BIT', UPPER(c.data_type)) AS `database-type`, c.extra = 'auto_increment' AS `database-is-auto-increment`, ((column_default IS NULL) OR (LOWER(column_default) = 'null')) AND (is_nullable = 'NO') AND NOT (c.extra = 'auto_increment') AS `database-required`, c.column_key = 'PRI' AS `pk?`, is_nullable = 'YES' AS `database-is-nullable`, IF(LOWER(column_default) = 'null', NULL, column_default) AS `database-default`, (generation_expression IS NOT NULL) AND (generation_expression <> '') AS `database-is-generated`, NULLIF(c.column_comment, '') AS `field-comment` FROM information_schema.columns AS c WHERE c.table_schema not in ('information_schema','performance_schema','sys','mysql') AND c.table_name not in ('innodb_table_stats', 'innodb_index_stats') AND (c.table_schema = 'shop') ORDER BY c.table_name ASC, c.ordinal_position ASC;
SELECT NULL AS `pk-table-schema`, a.referenced_table_name AS `pk-table-name`, a.referenced_column_name AS `pk-column-name`, NULL AS `fk-table-schema`, a.table_name AS `fk-table-name`, a.column_name AS `fk-column-name` FROM information_schema.key_column_usage AS a INNER JOIN information_schema.table_constraints AS b USING (constraint_schema, constraint_name, table_name) WHERE (b.constraint_type = 'FOREIGN KEY') AND (a.referenced_table_schema IS NOT NULL) ORDER BY a.table_name ASC;
SELECT STR_TO_DATE(DATE_FORMAT(CAST(placed AS datetime), '%Y-%m-%d %H:%i'), '%Y-%m-%d %H:%i'), COUNT(*) FROM orders GROUP BY 1;
SELECT STR_TO_DATE(DATE_FORMAT(CAST(placed AS datetime), '%Y-%m-%d %H'), '%Y-%m-%d %H'), COUNT(*) FROM orders GROUP BY 1;
SELECT CAST(DATE(placed) AS datetime), COUNT(*) FROM orders GROUP BY 1;
SELECT CAST(STR_TO_DATE(CONCAT(YEARWEEK(placed), ' Sunday'), '%X%V %W') AS datetime), COUNT(*) FROM orders GROUP BY 1;
SELECT CAST(STR_TO_DATE(CONCAT(DATE_FORMAT(placed, '%Y-%m'), '-01'), '%Y-%m-%d') AS datetime), COUNT(*) FROM orders GROUP BY 1;
SELECT CAST(STR_TO_DATE(CONCAT(YEAR(placed), '-', (QUARTER(placed) * 3) - 2, '-01'), '%Y-%m-%d') AS datetime), COUNT(*) FROM orders GROUP BY 1;
SELECT CAST(MAKEDATE(YEAR(placed), 1) AS datetime), COUNT(*) FROM orders GROUP BY 1;
SELECT WEEK(placed, 3), DAYOFWEEK(placed), DAYOFYEAR(placed), TIMESTAMPDIFF(month, day, NOW(6)) FROM orders;

-- Superset, on top of the SQLAlchemy group: cancellation and time grains inside example queries
SELECT CONNECTION_ID();
KILL CONNECTION 987654;
SELECT DATE_FORMAT(placed, '%Y-%m-%d %H:00:00'), COUNT(*) FROM orders WHERE placed >= STR_TO_DATE('2024-01-01 00:00:00.000000', '%Y-%m-%d %H:%i:%s.%f') GROUP BY 1;
SELECT DATE(placed), COUNT(*) FROM orders WHERE day >= STR_TO_DATE('2024-01-01', '%Y-%m-%d') GROUP BY 1;
SELECT DATE(DATE_SUB(placed, INTERVAL DAYOFWEEK(placed) - 1 DAY)), COUNT(*) FROM orders GROUP BY 1;
SELECT DATE(DATE_SUB(placed, INTERVAL DAYOFWEEK(DATE_SUB(placed, INTERVAL 1 DAY)) - 1 DAY)), COUNT(*) FROM orders GROUP BY 1;
SELECT DATE(DATE_SUB(placed, INTERVAL DAYOFMONTH(placed) - 1 DAY)), COUNT(*) FROM orders GROUP BY 1;
SELECT MAKEDATE(YEAR(placed), 1) + INTERVAL QUARTER(placed) QUARTER - INTERVAL 1 QUARTER, COUNT(*) FROM orders GROUP BY 1;
SELECT DATE(DATE_SUB(placed, INTERVAL DAYOFYEAR(placed) - 1 DAY)), COUNT(*) FROM orders GROUP BY 1;

-- DBeaver, on top of Connector/J: it prefixes statements with an ApplicationName comment as in the first line
/* ApplicationName=DBeaver 22.0.1 - Metadata */ SELECT @@GLOBAL.character_set_server,@@GLOBAL.collation_server;
SHOW ENGINES;
SHOW CHARSET;
SHOW COLLATION;
SHOW PLUGINS;
SHOW VARIABLES LIKE 'lower_case_table_names';
SELECT DATABASE();
SHOW FULL TABLES FROM shop;
SHOW TABLE STATUS FROM shop;
SELECT * FROM information_schema.COLUMNS WHERE TABLE_SCHEMA='shop' AND TABLE_NAME='orders' ORDER BY ORDINAL_POSITION;
SET SQL_SELECT_LIMIT=200;
SELECT * FROM mysql.user ORDER BY user;
SHOW PRIVILEGES;
SHOW GLOBAL STATUS;

-- others: Looker, SQLyog, DataGrip, and the mysql 8.1+ CLI probe (which must get an error packet)
SHOW FULL COLUMNS FROM `orders` FROM `shop` LIKE '%';
show full tables from `shop` where table_type = 'BASE TABLE';
select collation_name, character_set_name, is_default collate utf8_general_ci = 'Yes' as is_default from information_schema.collations;
select $$;
