CREATE TABLE b (id INT PRIMARY KEY, Label VARCHAR(5) DEFAULT 'x', amount DOUBLE(6,2), KEY by_label (Label, amount));
CREATE TABLE a (day DATE);
CREATE VIEW v AS SELECT Label FROM b;

-- @columns
SHOW FULL TABLES WHERE Table_type = 'BASE TABLE';
#> columns: Tables_in_script | Table_type
#> a | BASE TABLE
#> b | BASE TABLE
SHOW TABLES FROM script WHERE Tables_in_script IN (SELECT table_name FROM information_schema.views WHERE table_schema = 'script');
#> v
-- @columns
SHOW TABLES LIKE 'b%';
#> columns: Tables_in_script (b%)
#> b
-- @differs Case counts in its pattern.
SHOW TABLES FROM information_schema LIKE 'key_col%';
#> KEY_COLUMN_USAGE
SHOW DATABASES WHERE `Database` IN ('script', 'information_schema');
#> information_schema
#> script
SHOW COLUMNS FROM b WHERE field = 'LABEL' OR Type LIKE 'double%';
#> Label | varchar(5) | YES | MUL | x | ''
#> amount | double(6,2) | YES | '' | NULL | ''
SHOW FIELDS IN v LIKE 'lab%';
#> Label | varchar(5) | YES | '' | x | ''
-- @differs Its last columns are not MySQL 8's.
SHOW INDEX FROM b WHERE Key_name <> 'PRIMARY' AND Seq_in_index > 1;
#> b | 1 | by_label | 2 | amount | A | 0 | NULL | NULL | YES | BTREE | '' | '' | YES | NULL
-- @differs Its engines and sizes are its own.
-- @columns
SHOW TABLE STATUS LIKE 'missing';
#> columns: Name | Engine | Version | Row_format | Rows | Avg_row_length | Data_length | Max_data_length | Index_length | Data_free | Auto_increment | Create_time | Update_time | Check_time | Collation | Checksum | Create_options | Comment
#> (no rows)
SHOW TRIGGERS;
#> (no rows)
SHOW EVENTS FROM script;
#> (no rows)
SHOW FUNCTION STATUS WHERE Db = 'script';
#> (no rows)
SHOW PROCEDURE STATUS LIKE 'nothing';
#> (no rows)
SHOW VARIABLES WHERE Variable_name IN ('AUTOCOMMIT', 'lower_case_table_names');
#> autocommit | ON
#> lower_case_table_names | 0
-- @differs It has other collations.
SHOW COLLATION WHERE `Default` = 'Yes';
#> binary | binary | 63 | Yes | Yes | 1 | NO PAD
#> utf8mb4_0900_bin | utf8mb4 | 309 | Yes | Yes | 1 | NO PAD
-- @differs It has another default collation.
SHOW CHARACTER SET LIKE 'UTF8%';
#> utf8mb4 | UTF-8 Unicode | utf8mb4_0900_bin | 4
-- @differs It has another default collation.
SHOW CREATE DATABASE IF NOT EXISTS script;
#> script | CREATE DATABASE /*!32312 IF NOT EXISTS*/ `script` /*!40100 DEFAULT CHARACTER SET utf8mb4 */ /*!80017 COLLATE=utf8mb4_0900_bin */ /*M!101000 COLLATE=utf8mb4_nopad_bin */
-- @quern
HELP 'lower';
#> LOWER | 0x4C4F5745522874657874290A0A546865207465787420696E206C6F77657220636173652E20412062696E61727920737472696E67206973206E6F74206368616E6765642E0A | ''

SHOW TRIGGERS FROM nowhere;
#> ERROR 1049 (42000): Unknown database 'nowhere'
SHOW CREATE DATABASE nowhere;
#> ERROR 1049 (42000): Unknown database 'nowhere'
SHOW COLUMNS FROM b WHERE nothing = 1;
#> ERROR 1054 (42S22): Unknown column 'nothing' in 'where clause'

-- What only Quern has is in a comment that only Quern runs.
-- @quern
CREATE TABLE sorted (a INT, b INT) /*!99901 ORDER BY (b) */;
-- @quern
SHOW CREATE TABLE sorted;
#> sorted | 0x435245415445205441424C452060736F727465646020280A202060616020696E742044454641554C54204E554C4C2C0A202060626020696E742044454641554C54204E554C4C0A292044454641554C5420434841525345543D757466386D6234202F2A21383030313720434F4C4C4154453D757466386D62345F303930305F62696E202A2F202F2A4D2131303130303020434F4C4C4154453D757466386D62345F6E6F7061645F62696E202A2F202F2A213939393031204F52444552204259202860626029202A2F

DROP TABLE IF EXISTS nothing;
SHOW COUNT(*) WARNINGS;
#> 1
SHOW ERRORS;
#> (no rows)
SHOW WARNINGS LIMIT 1, 1;
#> (no rows)
SELECT @@warning_count, @@error_count;
#> 1 | 0
SELECT nothing;
#> ERROR 1054 (42S22): Unknown column 'nothing' in 'field list'
SHOW COUNT(*) ERRORS;
#> 1
