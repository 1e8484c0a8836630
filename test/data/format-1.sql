-- What made the data folder format-1, on `quern serve --threads=1 --retention=36500d`. Its log/reserve was then removed.
-- Quern must always read that folder, so never make it again: a new format gets a folder of its own.
CREATE DATABASE test;
USE test;

CREATE TABLE types (
  id INT PRIMARY KEY,
  tiny TINYINT, small SMALLINT UNSIGNED, medium MEDIUMINT, big BIGINT, huge BIGINT UNSIGNED, flag BOOLEAN,
  single FLOAT, wide DOUBLE, price DECIMAL(9, 2), exact DECIMAL(38, 10),
  day DATE, moment DATETIME(6), stamp TIMESTAMP(3) NULL, span TIME(6), era YEAR,
  fixed CHAR(4), word VARCHAR(20) COLLATE utf8mb4_0900_ai_ci, note TEXT,
  padded BINARY(3), bytes VARBINARY(8), lump BLOB, size ENUM('small', 'large'), document JSON
);
INSERT INTO types VALUES
  (1, -128, 0, -8388608, -9223372036854775808, 0, FALSE,
   -1.5, -1.7976931348623157e308, -9999999.99, -9999999999999999999999999999.9999999999,
   '0001-01-01', '1000-01-01 00:00:00.000001', '1970-01-01 00:00:01', '-838:59:59', 1901,
   '', 'Émile', '', x'00', x'', x'00ff', 'small', '[]'),
  (2, 127, 65535, 8388607, 9223372036854775807, 18446744073709551615, TRUE,
   0.25, 5e-324, 0.01, 1234567890123456789012345678.0123456789,
   '9999-12-31', '9999-12-31 23:59:59.999999', '2038-01-19 03:14:07.999', '12:34:56.000007', 2155,
   'abcd', 'zebra', 'two\nlines 🌾', 'abc', x'deadbeef', 'lump', 'large', '{"a": [1, 2.5, null], "b": "é"}');
INSERT INTO types (id) VALUES (3);

-- A stored segment with two pages a column: runs, deltas, plain, constant, NULL flags and a dictionary.
CREATE TABLE pages (
  id INT PRIMARY KEY, runs SMALLINT, noise TINYINT UNSIGNED, constant INT, stepped BIGINT, sparse DOUBLE, word TEXT
);
INSERT INTO pages
SELECT number, number DIV 1000, CRC32(MD5(number)) % 256, 7, 5000000000 + number * 86400,
  IF(number % 1000 = 0, number / 8, NULL), CONCAT('a word of the dictionary, ', number DIV 20)
FROM numbers(34000);
CREATE TABLE moments (name TEXT, at DATETIME(6));
INSERT INTO moments VALUES ('loaded', NOW(6));
-- A bitmap of rows.
DELETE FROM pages WHERE id < 3000 AND id % 3 = 0;
-- A segment that borrows its other columns, with a list of deleted rows.
UPDATE pages SET constant = 8 WHERE id BETWEEN 32700 AND 32899;
DELETE FROM pages WHERE id = 32800;
ALTER TABLE pages ADD added VARCHAR(9) NOT NULL DEFAULT 'filled in';

CREATE TABLE rules (
  id INT AUTO_INCREMENT PRIMARY KEY,
  code VARCHAR(8) NOT NULL UNIQUE,
  gone INT,
  units INT NOT NULL DEFAULT 5 CHECK (units > 0),
  twice INT DEFAULT (units * 2),
  changed DATETIME DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
  type_id INT,
  FOREIGN KEY (type_id) REFERENCES types (id)
) COMMENT 'kept';
INSERT INTO rules (code, changed) VALUES ('a', '2020-01-01'), ('b', '2020-01-02'), ('c', '2020-01-03');
DELETE FROM rules WHERE code = 'c';
ALTER TABLE rules DROP gone;
CREATE TABLE early (n INT);
-- The client sends the lines 1 and 2.
LOAD DATA LOCAL INFILE 'n.txt' INTO TABLE early WITH (label = 'early');
DROP TABLE early;

-- This was repeated until the server wrote a checkpoint. The rest, with each kind of change, is in the log.
CREATE OR REPLACE VIEW codes AS SELECT code FROM rules;

CREATE DATABASE other COLLATE utf8mb4_0900_ai_ci;
CREATE TABLE other.draft (n INT);
LOAD DATA LOCAL INFILE 'n.txt' INTO TABLE other.draft WITH (label = 'late');
INSERT INTO other.draft VALUES (3), (4);
OPTIMIZE TABLE other.draft;
RENAME TABLE other.draft TO late;
INSERT INTO moments VALUES ('renamed', NOW(6));
DELETE FROM late WHERE n = 1;
ALTER TABLE late ADD half DOUBLE DEFAULT 0.5;
DROP TABLE late;
UNDROP TABLE late;
CREATE VIEW passing AS SELECT 1;
DROP VIEW passing;
CREATE DATABASE brief;
DROP DATABASE brief;
