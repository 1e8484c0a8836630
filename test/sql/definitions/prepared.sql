SET @length = 3;
-- @differs It has no such engine here
SET default_storage_engine = ColumnStore;
EXECUTE IMMEDIATE REPLACE('CREATE TABLE t (id INT, a VARCHAR(XLENGTH))', 'XLENGTH', @length);
EXECUTE IMMEDIATE 'INSERT INTO t VALUES (?, ?), (2, ''?'')' USING -1, 'a''\\';
INSERT INTO t VALUES (3, REPEAT('a', @length + 1));
#> ERROR 1406 (22001): Data too long for varchar(3): 'aaaa' for column 'a' at row 1

PREPARE firsts FROM 'SELECT a, 1-? FROM t ORDER BY id LIMIT ?';
SET @number = -2.5, @count = 1;
EXECUTE FIRSTS USING @number, @count;
#> a'\ | 3.5
EXECUTE firsts USING @unset, @length;
#> ? | NULL
#> a'\ | NULL
EXECUTE firsts USING @count;
#> ERROR 1210 (HY000): Incorrect arguments to EXECUTE: 1 given for 2
DEALLOCATE PREPARE firsts;
EXECUTE firsts;
#> ERROR 1243 (HY000): Unknown prepared statement handler (firsts) given to EXECUTE
PREPARE broken FROM 'SELECT FROM';
#> ERROR 1064 (42000): You have an error in your SQL syntax; expected an expression near 'FROM' at line 1
EXECUTE IMMEDIATE 'EXECUTE IMMEDIATE ''SELECT 1''';
#> ERROR 1295 (HY000): PREPARE, EXECUTE and DEALLOCATE cannot be prepared

SET @total = (SELECT SUM(id) FROM t) + 1, @none = (SELECT a FROM t WHERE id = 9);
SELECT @total, @none;
#> 2 | NULL
SET @total = (SELECT id FROM t);
#> ERROR 1242 (21000): Subquery returns more than 1 row
SELECT id, a INTO @id, @a FROM t WHERE id = 2;
SELECT id FROM t WHERE id = 9 INTO @id;
-- @differs It also warns that INTO at the end is deprecated
SHOW WARNINGS;
#> Warning | 1329 | No data - zero rows fetched, selected, or processed
SELECT @id, @a;
#> 2 | ?
SELECT id INTO @id FROM t;
#> ERROR 1172 (42000): Result consisted of more than one row
SELECT id, a INTO @id FROM t;
#> ERROR 1222 (21000): The used SELECT statements have a different number of columns

SET NAMES utf8mb4 COLLATE utf8mb4_general_ci;
SELECT 'a' = 'A', @@collation_connection;
#> 1 | utf8mb4_general_ci

-- A variable keeps an ENUM's text, and not its number.
CREATE TABLE sizes (size ENUM('10', '20'));
INSERT INTO sizes VALUES ('20');
#> 1 inserted
SELECT size INTO @size FROM sizes;
SELECT @size + 0;
#> 20

-- A parameter stays a date or a time.
EXECUTE IMMEDIATE 'SELECT ? > ''2020-1-1'', ? + 0, ? + 0' USING DATE'2020-01-02', TIME'10:00:01', TIMESTAMP'2020-01-02 03:04:05';
#> 1 | 100001 | 20200102030405

SET @single = CAST(1.1 AS FLOAT);
SELECT @single;
#> 1.100000023841858
