CREATE TABLE numbers (
  id INT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  tiny TINYINT, small SMALLINT UNSIGNED, medium MEDIUMINT, big BIGINT, huge BIGINT UNSIGNED, flag BOOLEAN DEFAULT TRUE,
  exact DECIMAL(38, 10), single FLOAT, wide DOUBLE, rounded DOUBLE(5, 2)
);
SET @mode = @@sql_mode, sql_mode = CONCAT(@@sql_mode, ',NO_AUTO_VALUE_ON_ZERO');
INSERT INTO numbers VALUES
  (0, -128, 0, -8388608, -9223372036854775808, 0, 0, -9999999999999999999999999999.9999999999, -1.5e38, 5e-324, -999.99),
  (1, 127, 65535, 8388607, 9223372036854775807, 18446744073709551615, 1, 0.0000000001, 0.1, 1.7976931348623157e308, 0.126),
  (7, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
SET sql_mode = @mode;

CREATE TABLE times (
  id INT PRIMARY KEY, day DATE DEFAULT '2020-02-29', moment DATETIME(6), span TIME(2), era YEAR,
  stamp TIMESTAMP(3) NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3)
);
INSERT INTO times VALUES
  (1, '1000-01-01', '9999-12-31 23:59:59.999999', '-838:59:58.99', 1901, '1970-01-01 00:00:01'),
  (2, '9999-12-31', '2024-02-29 01:02:03.000004', '00:00:00.01', 2155, '2038-01-19 03:14:07.999'),
  (3, NULL, NULL, NULL, NULL, NULL);

CREATE TABLE `odd ``name`` é` (
  id INT PRIMARY KEY,
  `select` VARCHAR(60) COLLATE utf8mb4_unicode_ci DEFAULT 'it''s \\ here' COMMENT 'a ''quoted'' \\ comment',
  fixed CHAR(4) CHARACTER SET ascii, story MEDIUMTEXT, state ENUM('a''b', 'c,d', 'é', '') DEFAULT 'c,d', document JSON,
  code BINARY(3), bytes VARBINARY(20) DEFAULT 'ab', image LONGBLOB,
  UNIQUE KEY `by select` (`select`(10), id), KEY (state)
) COMMENT 'it''s; odd';
INSERT INTO `odd ``name`` é` VALUES
  (1, 'quote '' " \\ ; -- /* */', 'ab', 'line\nreturn\rtab\tzero\0end\Z 😀', 'a''b', '{"a": [1, "é\\n\\"", null]}',
   X'00FF27', X'5C00220A0D1AC328', REPEAT(X'80FF005C', 5000)),
  (2, 'NULL', '', '', '', '"text"', '', '', ''),
  (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);

CREATE TABLE children (
  id INT, parent INT, amount INT NOT NULL DEFAULT (1 + 1), PRIMARY KEY (id, amount), KEY by_parent (parent),
  CONSTRAINT of_number FOREIGN KEY (parent) REFERENCES numbers (id) ON DELETE CASCADE,
  CONSTRAINT small_amount CHECK (amount BETWEEN 0 AND 9)
);
INSERT INTO children VALUES (1, 1, 4), (2, 1, 5), (3, 7, 6);
CREATE TABLE unfilled (id INT, word VARCHAR(5) COLLATE utf8mb4_nopad_bin, KEY (id) KEY_BLOCK_SIZE 1024)
  COLLATE utf8mb4_general_ci ENGINE Aria TRANSACTIONAL 1 CHECKSUM 1 DELAY_KEY_WRITE 1;

CREATE VIEW sums AS
  SELECT n.id, SUM(c.amount) AS total, COUNT(*) AS `how many` FROM numbers n JOIN children c ON c.parent = n.id
  WHERE c.amount IN (4, 5, 6) AND NOT EXISTS (SELECT 1 FROM unfilled) GROUP BY n.id;
CREATE VIEW large_sums (id, label) AS SELECT id, CONCAT('é ', total) FROM sums WHERE total > 6;
