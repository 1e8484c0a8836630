CREATE VIEW digit AS SELECT 0 AS n UNION ALL SELECT 1 UNION ALL SELECT 2 UNION ALL SELECT 3 UNION ALL SELECT 4
  UNION ALL SELECT 5 UNION ALL SELECT 6 UNION ALL SELECT 7 UNION ALL SELECT 8 UNION ALL SELECT 9;
CREATE TABLE item (n INT NOT NULL PRIMARY KEY, repeated INT, falling INT, jumping INT, high BIGINT UNSIGNED);

-- More than five blocks, the last of them partial. Neighbours in `jumping` lie on both sides of a window's ends.
INSERT INTO item
SELECT n, n DIV 5 - 3000, 100000 - 5 * n - n % 2, n + n * 7918 % 301, 18446744073709551615 - 3 * (45002 - n) - n % 2
FROM (
  SELECT a.n * 10000 + b.n * 1000 + c.n * 100 + d.n * 10 + e.n AS n FROM digit a, digit b, digit c, digit d, digit e
) AS counter WHERE n <= 45002 ORDER BY n;
#> 45003 inserted
CREATE TABLE chosen AS SELECT * FROM item WHERE n % 37 = 10 AND n > 100;

SELECT COUNT(*), SUM(i.n) FROM item i JOIN chosen c ON i.n = c.n;
#> 1214 | 27389661
SELECT COUNT(*), SUM(i.n) FROM item i JOIN chosen c ON i.repeated = c.repeated;
#> 6068 | 136858308
SELECT COUNT(*), SUM(i.n) FROM item i JOIN chosen c ON i.falling = c.falling;
#> 1214 | 27389661
SELECT COUNT(*), SUM(i.n) FROM item i JOIN chosen c ON i.jumping = c.jumping;
#> 1214 | 27389661
SELECT COUNT(*), SUM(i.n), MAX(c.high) FROM item i JOIN chosen c ON i.high = c.high;
#> 1214 | 27389661 | 18446744073709551615

-- @find blocks of clustered keys
EXPLAIN ANALYZE SELECT COUNT(*) FROM item i JOIN chosen c ON i.jumping = c.jumping;
#> found: blocks of clustered keys

-- @find blocks of clustered keys
EXPLAIN ANALYZE SELECT COUNT(*) FROM item i JOIN chosen c ON i.high = c.high;
#> found: blocks of clustered keys

-- The test narrows what a condition and another join have left.
SELECT COUNT(*), SUM(n) FROM item
WHERE falling < 90000 AND repeated IN (SELECT repeated FROM chosen) AND jumping IN (SELECT jumping FROM chosen);
#> 1163 | 27336315
