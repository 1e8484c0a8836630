CREATE TABLE accounts (id INT PRIMARY KEY, email VARCHAR(20) UNIQUE, a INT, b INT, UNIQUE KEY pair (a, b), KEY (b DESC));
INSERT INTO accounts VALUES (1, 'x', 1, 1), (3, 'z', 1, 2), (5, NULL, 1, NULL), (7, NULL, 1, NULL);
#> 4 inserted

-- A key repeats within the statement, or repeats a stored one. Nothing is stored either way.
INSERT INTO accounts (id) VALUES (10), (11), (10);
#> ERROR 1062 (23000): Duplicate entry '10' for key 'accounts.PRIMARY'
INSERT INTO accounts (id) VALUES (12), (7);
#> ERROR 1062 (23000): Duplicate entry '7' for key 'accounts.PRIMARY'
INSERT INTO accounts (id, email) VALUES (13, 'z');
#> ERROR 1062 (23000): Duplicate entry 'z' for key 'accounts.email'
INSERT INTO accounts VALUES (14, 'new', 1, 2);
#> ERROR 1062 (23000): Duplicate entry '1-2' for key 'accounts.pair'
INSERT INTO accounts SELECT * FROM accounts WHERE id = 5;
#> ERROR 1062 (23000): Duplicate entry '5' for key 'accounts.PRIMARY'
INSERT INTO accounts (id) VALUES (NULL);
#> ERROR 1048 (23000): NULL is not allowed for column 'id' at row 1

-- These lie within the stored bounds, and a key with a NULL equals no other.
INSERT INTO accounts VALUES (2, 'y', 2, 1), (4, NULL, 1, NULL);
#> 2 inserted
SELECT * FROM accounts;
#> 1 | x | 1 | 1
#> 2 | y | 2 | 1
#> 3 | z | 1 | 2
#> 4 | NULL | 1 | NULL
#> 5 | NULL | 1 | NULL
#> 7 | NULL | 1 | NULL

-- @differs It shows display widths
DESCRIBE accounts;
#> a | int | YES | MUL | NULL | ''
#> b | int | YES | MUL | NULL | ''
#> email | varchar(20) | YES | UNI | NULL | ''
#> id | int | NO | PRI | NULL | ''
-- @differs It has other columns and estimates
SHOW INDEX FROM accounts;
#> accounts | 0 | PRIMARY | 1 | id | A | 6 | NULL | NULL | '' | BTREE | '' | '' | YES | NULL
#> accounts | 0 | email | 1 | email | A | 3 | NULL | NULL | YES | BTREE | '' | '' | YES | NULL
#> accounts | 0 | pair | 1 | a | A | 2 | NULL | NULL | YES | BTREE | '' | '' | YES | NULL
#> accounts | 0 | pair | 2 | b | A | 4 | NULL | NULL | YES | BTREE | '' | '' | YES | NULL
#> accounts | 1 | b | 1 | b | A | 2 | NULL | NULL | YES | BTREE | '' | '' | YES | NULL

CREATE UNIQUE INDEX by_a ON accounts (a);
#> ERROR 1062 (23000): Duplicate entry '1' for key 'accounts.by_a'
CREATE INDEX by_a ON accounts (a);
CREATE INDEX BY_A ON accounts (b);
#> ERROR 1061 (42000): Duplicate key name 'BY_A'
DROP INDEX email ON accounts;
DROP INDEX email ON accounts;
#> ERROR 1091 (42000): Can't DROP 'email'; check that column/key exists
INSERT INTO accounts (id, email) VALUES (13, 'z');
#> 1 inserted
ALTER TABLE accounts DROP PRIMARY KEY, ADD CONSTRAINT wider UNIQUE (id, email);
INSERT INTO accounts (id, email) VALUES (13, 'other');
#> 1 inserted
INSERT INTO accounts (id, email) VALUES (13, 'z');
#> ERROR 1062 (23000): Duplicate entry '13-z' for key 'accounts.wider'
ALTER TABLE accounts ADD PRIMARY KEY (id);
#> ERROR 1062 (23000): Duplicate entry '13' for key 'accounts.PRIMARY'

-- Values are compared as they are stored, under their collation, and up to a key's length.
CREATE TABLE kinds (
  name VARCHAR(9) COLLATE utf8mb4_general_ci UNIQUE, code TEXT, price DECIMAL(30, 1) UNIQUE, weight DOUBLE UNIQUE,
  long_name VARCHAR(50) UNIQUE, UNIQUE (code(2))
);
INSERT INTO kinds VALUES ('abc', 'é12', 1.5, 0e0, REPEAT('a', 40));
#> 1 inserted
INSERT INTO kinds (name) VALUES ('ÁBC ');
#> ERROR 1062 (23000): Duplicate entry 'ÁBC ' for key 'kinds.name'
INSERT INTO kinds (name) VALUES ('q'), ('Q');
#> ERROR 1062 (23000): Duplicate entry 'Q' for key 'kinds.name'
INSERT INTO kinds (code) VALUES ('é13');
#> ERROR 1062 (23000): Duplicate entry 'é1' for key 'kinds.code'
INSERT INTO kinds (code) VALUES ('é2');
#> 1 inserted
INSERT INTO kinds (price) VALUES ('1.50');
#> ERROR 1062 (23000): Duplicate entry '1.5' for key 'kinds.price'
INSERT INTO kinds (weight) VALUES (-0e0);
#> ERROR 1062 (23000): Duplicate entry '-0' for key 'kinds.weight'
INSERT INTO kinds (long_name) VALUES (REPEAT('a', 41));
#> 1 inserted
INSERT INTO kinds (long_name) VALUES (REPEAT('a', 40));
#> ERROR 1062 (23000): Duplicate entry 'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa' for key 'kinds.long_name'

CREATE TABLE many (n BIGINT, PRIMARY KEY (n));
-- @quern
INSERT INTO many SELECT number * 2 FROM numbers(10000);
#> 10000 inserted
-- @quern
INSERT INTO many SELECT IF(number = 777, 19998, number * 2 + 1) FROM numbers(10000);
#> ERROR 1062 (23000): Duplicate entry '19998' for key 'many.PRIMARY'
-- @quern
SELECT COUNT(*) FROM many;
#> 10000

CREATE TABLE bad (a INT PRIMARY KEY, b INT, PRIMARY KEY (b));
#> ERROR 1068 (42000): Multiple primary key defined
CREATE TABLE bad (a INT, UNIQUE (b));
#> ERROR 1072 (42000): Key column 'b' doesn't exist in table
CREATE TABLE bad (a INT, KEY (a, A));
#> ERROR 1060 (42S21): Duplicate column name 'A'
CREATE TABLE bad (a INT, KEY (a(2)));
#> ERROR 1089 (HY000): Incorrect prefix key: column 'a' has no prefix of 2
-- @differs MariaDB needs the length of a prefix
CREATE TABLE whole (a TEXT PRIMARY KEY);
CREATE TABLE bad (a INT, KEY `primary` (a));
#> ERROR 1280 (42000): Incorrect index name 'primary'
-- @differs It makes the column NOT NULL
CREATE TABLE bad (a INT NULL PRIMARY KEY);
#> ERROR 1171 (42000): All parts of a PRIMARY KEY must be NOT NULL, and 'a' is not
-- @differs Its JSON is text
CREATE TABLE bad (a JSON UNIQUE);
#> ERROR 3152 (42000): JSON column 'a' cannot be in an index

-- A new primary key makes its columns NOT NULL.
CREATE TABLE loose (a INT DEFAULT NULL, b INT);
INSERT INTO loose VALUES (1, NULL), (2, 3);
#> 2 inserted
-- @differs MariaDB's error is 1265
ALTER TABLE loose ADD PRIMARY KEY (b);
#> ERROR 1138 (22004): Invalid use of NULL value in 'b', which is to be NOT NULL
ALTER TABLE loose ADD PRIMARY KEY (a) COMMENT 'later';
INSERT INTO loose VALUES (NULL, 1);
#> ERROR 1048 (23000): NULL is not allowed for column 'a' at row 1
INSERT INTO loose (b) VALUES (1);
#> ERROR 1364 (HY000): Field 'a' doesn't have a default value
SELECT * FROM loose;
#> 1 | NULL
#> 2 | 3
-- @differs MariaDB shows widths and an engine
SHOW CREATE TABLE loose;
#> loose | 0x435245415445205441424C4520606C6F6F73656020280A202060616020696E74204E4F54204E554C4C2C0A202060626020696E742044454641554C54204E554C4C2C0A20205052494D415259204B455920286061602920434F4D4D454E5420276C61746572270A292044454641554C5420434841525345543D757466386D6234202F2A21383030313720434F4C4C4154453D757466386D62345F303930305F62696E202A2F202F2A4D2131303130303020434F4C4C4154453D757466386D62345F6E6F7061645F62696E202A2F

-- What dumps say of storage changes nothing.
CREATE TABLE dumped (name VARCHAR(5) BINARY UNIQUE) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 STATS_PERSISTENT=0 PACK_KEYS=DEFAULT;
CREATE INDEX online ON dumped (name(2)) ALGORITHM=INPLACE LOCK=NONE;
ALTER TABLE dumped DROP INDEX online, ALGORITHM=DEFAULT;
INSERT INTO dumped VALUES ('a'), ('A');
#> 2 inserted
CREATE DATABASE restored /*!40100 DEFAULT CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci */ /*!80016 DEFAULT ENCRYPTION='N' */;
USE restored;
SELECT @@collation_database;
#> utf8mb4_general_ci
DROP DATABASE restored;
