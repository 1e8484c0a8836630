CREATE TABLE parent (id INT PRIMARY KEY, code CHAR(3) NOT NULL, UNIQUE KEY by_code (code)) COMMENT 'Those above';
CREATE TABLE child (
  id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY,
  parent_id INT,
  Name VARCHAR(20) NOT NULL COMMENT 'What it is called',
  price DECIMAL(8,2) DEFAULT 1.5,
  born DATETIME(3),
  notes TEXT,
  photo VARBINARY(9),
  size ENUM('s','large'),
  KEY by_parent (parent_id, Name(5)),
  CONSTRAINT has_parent FOREIGN KEY (parent_id) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE RESTRICT,
  CONSTRAINT is_priced CHECK (price > 0)
);
CREATE VIEW priced AS SELECT Name, price FROM child;
INSERT INTO parent VALUES (1, 'a'), (2, 'b'), (3, 'c');
#> 3 inserted
DELETE FROM parent WHERE id = 3;
#> 1 deleted

SELECT table_name, table_type, table_comment FROM information_schema.tables WHERE table_schema = DATABASE();
#> child | BASE TABLE | ''
#> parent | BASE TABLE | Those above
#> priced | VIEW | VIEW

-- @differs Its counts of rows are estimates.
SELECT table_name, table_rows, data_length > 0, auto_increment, engine FROM INFORMATION_SCHEMA.TABLES WHERE table_schema = 'script';
#> child | 0 | 0 | 1 | Quern
#> parent | 2 | 1 | NULL | Quern
#> priced | NULL | NULL | NULL | NULL

SELECT column_name, ordinal_position, is_nullable, data_type, character_maximum_length, character_octet_length,
  numeric_precision, numeric_scale, datetime_precision, character_set_name, column_key, extra, column_comment
FROM information_schema.columns WHERE table_schema = 'script' AND table_name = 'child' ORDER BY ordinal_position;
#> id | 1 | NO | bigint | NULL | NULL | 20 | 0 | NULL | NULL | PRI | auto_increment | ''
#> parent_id | 2 | YES | int | NULL | NULL | 10 | 0 | NULL | NULL | MUL | '' | ''
#> Name | 3 | NO | varchar | 20 | 80 | NULL | NULL | NULL | utf8mb4 | '' | '' | What it is called
#> price | 4 | YES | decimal | NULL | NULL | 8 | 2 | NULL | NULL | '' | '' | ''
#> born | 5 | YES | datetime | NULL | NULL | NULL | NULL | 3 | NULL | '' | '' | ''
#> notes | 6 | YES | text | 65535 | 65535 | NULL | NULL | NULL | utf8mb4 | '' | '' | ''
#> photo | 7 | YES | varbinary | 9 | 9 | NULL | NULL | NULL | NULL | '' | '' | ''
#> size | 8 | YES | enum | 5 | 20 | NULL | NULL | NULL | utf8mb4 | '' | '' | ''

SELECT column_name, column_type, column_comment FROM information_schema.columns WHERE table_schema = 'script' AND table_name = 'priced';
#> Name | varchar(20) | What it is called
#> price | decimal(8,2) | ''

-- A bare column is headed as MySQL declares it, and an alias as it is written.
-- @differs It heads every column as it is written.
-- @columns
SELECT table_name, t.table_type, table_schema AS table_schema FROM information_schema.tables t WHERE table_name = 'priced';
#> columns: TABLE_NAME | TABLE_TYPE | table_schema
#> priced | VIEW | script

SELECT table_name, index_name, non_unique, seq_in_index, column_name, sub_part, nullable
FROM information_schema.statistics WHERE table_schema = 'script';
#> child | PRIMARY | 0 | 1 | id | NULL | ''
#> child | by_parent | 1 | 1 | parent_id | NULL | YES
#> child | by_parent | 1 | 2 | Name | 5 | ''
#> parent | PRIMARY | 0 | 1 | id | NULL | ''
#> parent | by_code | 0 | 1 | code | NULL | ''

SELECT table_name, constraint_name, constraint_type FROM information_schema.table_constraints WHERE constraint_schema = 'script';
#> child | PRIMARY | PRIMARY KEY
#> child | has_parent | FOREIGN KEY
#> child | is_priced | CHECK
#> parent | PRIMARY | PRIMARY KEY
#> parent | by_code | UNIQUE

SELECT k.table_name, k.column_name, k.referenced_table_name, k.referenced_column_name, r.unique_constraint_name, r.update_rule, r.delete_rule
FROM information_schema.key_column_usage k JOIN information_schema.referential_constraints r USING (constraint_schema, constraint_name)
WHERE k.table_schema = 'script';
#> child | parent_id | parent | id | PRIMARY | RESTRICT | CASCADE

-- @differs It leaves out the parentheses.
SELECT constraint_name, check_clause FROM information_schema.check_constraints WHERE constraint_schema = 'script';
#> is_priced | (`price` > 0)

SELECT table_name, check_option, security_type FROM information_schema.views WHERE table_schema = 'script';
#> priced | NONE | DEFINER

SELECT table_name, partition_name FROM information_schema.partitions WHERE table_schema = 'script';
#> child | NULL
#> parent | NULL

SELECT (SELECT COUNT(*) FROM information_schema.routines WHERE routine_schema = 'script'),
  (SELECT COUNT(*) FROM information_schema.triggers WHERE event_object_schema = 'script');
#> 0 | 0

-- Case counts in the name of a table, and not in that of a column.
SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = 'script' AND column_name = 'NAME';
#> child | Name
#> priced | Name
-- @differs It finds the table only where its condition is not used to look the name up.
SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = 'script' AND table_name IN ('CHILD', 'nothing');
#> 0

-- Only the rows of the table that is asked for are made.
-- @find 2 rows
EXPLAIN SELECT column_name FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name LIKE 'par%';
#> found: 2 rows

-- None of these conditions may be used to leave rows out.
SELECT table_name FROM information_schema.tables WHERE table_schema = 'script' AND (table_name = 'child' OR table_type = 'VIEW');
#> child
#> priced
SELECT table_name FROM information_schema.tables WHERE table_schema = 'script' AND table_name NOT IN ('child');
#> parent
#> priced
SELECT table_name FROM information_schema.tables WHERE table_schema = 'script' AND table_name LIKE 'p|arent' ESCAPE '|';
#> parent
-- @differs Its names are utf8mb3, which has no such collation.
SELECT table_name FROM information_schema.tables WHERE table_schema = 'script' AND table_name = 'CHILD' COLLATE utf8mb4_general_ci;
#> child
SELECT a.table_name, b.table_name FROM information_schema.tables a JOIN information_schema.tables b ON a.table_schema = b.table_schema
WHERE a.table_schema = 'script' AND a.table_name = 'child';
#> child | child
#> child | parent
#> child | priced
SELECT t.table_name FROM information_schema.tables t
LEFT JOIN information_schema.views v ON v.table_schema = t.table_schema AND v.table_name = t.table_name
WHERE t.table_schema = 'script' AND v.table_name IS NULL;
#> child
#> parent

-- They join with stored tables.
SELECT p.code, c.column_name FROM parent p JOIN information_schema.columns c ON c.ordinal_position = p.id
WHERE c.table_schema = 'script' AND c.table_name = 'child';
#> a | id
#> b | parent_id

-- A view of COLUMNS lists its own columns, and one that can't be read has none.
CREATE VIEW own AS SELECT table_name AS t, column_name AS c FROM information_schema.columns WHERE table_schema = 'script';
CREATE TABLE gone (a INT);
CREATE VIEW broken AS SELECT a FROM gone;
DROP TABLE gone;
SELECT t, c FROM own WHERE t IN ('own', 'broken');
#> own | c
#> own | t

CREATE TEMPORARY TABLE priced (other INT);
SELECT column_name FROM information_schema.columns WHERE table_schema = 'script' AND table_name = 'priced';
#> Name
#> price

-- @quern
SELECT * FROM information_schema.column;
#> ERROR 1146 (42S02): Table 'information_schema.column' doesn't exist; did you mean 'COLUMNS'?
-- @quern
DELETE FROM information_schema.tables;
#> ERROR 1288 (HY000): The target table tables of the DELETE is not updatable
-- @quern
DROP DATABASE mysql;
#> ERROR 1044 (42000): Access denied to database 'mysql': it holds system tables, which can only be queried and described
