-- Groups that go to disk and come back give the same answers.
SET spill_threshold = 1;

CREATE TABLE t (n INT NOT NULL, k INT, s VARCHAR(200), d DECIMAL(30, 2), f DOUBLE);

-- @quern
INSERT INTO t
SELECT number, IF(number % 2 = 0, NULL, number DIV 3 * 1000), NULLIF(REPEAT(number % 9000, number % 5), '7'), number / 4, number
FROM numbers(60000);
#> 60000 inserted

-- Half of the rows have one key.
-- @quern
SELECT COUNT(*), SUM(c), MAX(c), SUM(total), SUM(LENGTH(most)), COUNT(least), SUM(mean)
FROM (SELECT k, COUNT(*) c, SUM(d) total, MAX(s) most, MIN(s) least, AVG(f) mean FROM t GROUP BY k) g;
#> 20001 | 60000 | 30000 | 449992500.00 | 178192 | 20001 | 600019999

-- Keys are empty, inline, long and NULL.
-- @quern
SELECT COUNT(*), SUM(CRC32(s)), SUM(c * c) FROM (SELECT s, COUNT(*) c FROM t GROUP BY s) g;
#> 7201 | 15290325006125 | 144321600

-- @quern
SELECT COUNT(DISTINCT s), COUNT(DISTINCT k, s), SUM(DISTINCT d) FROM t;
#> 7201 | 30000 | 449992500.00

-- @quern
SELECT s, COUNT(*) c FROM t GROUP BY s ORDER BY c DESC, s LIMIT 3;
#> '' | 12000
#> 1 | 7
#> 1001 | 7

-- @find bytes spilled
EXPLAIN ANALYZE SELECT DISTINCT s, n FROM t;
#> found: bytes spilled

-- @find spilled partitions divided again
EXPLAIN ANALYZE SELECT COUNT(DISTINCT CONCAT(n, REPEAT('x', 100))) FROM t;
#> found: spilled partitions divided again

SET spill_threshold = DEFAULT;

-- @find bytes spilled
EXPLAIN ANALYZE SELECT DISTINCT s, n FROM t;
#> absent: bytes spilled
