-- Joins on inequalities alone, with enough rows that the table is sorted.
CREATE TABLE digit (n INT NOT NULL);
INSERT INTO digit VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
#> 10 inserted
CREATE TABLE spot (id INT, x INT, f DOUBLE, d DECIMAL(30, 2), u BIGINT UNSIGNED, s VARCHAR(30), day DATE);
INSERT INTO spot
SELECT i, NULLIF(i * 37 % 211 - 100, 5), (i - 150) / 4e0, (i - 150) * 1000000000000000000.25, 18446744073709551615 - i,
  CONCAT(IF(i % 3 = 0, 'same beginning ', ''), i * 7 % 100), DATE '2026-01-01' + INTERVAL i DAY
FROM (SELECT a.n * 100 + b.n * 10 + c.n AS i FROM digit a, digit b, digit c WHERE a.n < 3) AS counted;
#> 300 inserted

-- Some overlap, some are empty or lack an edge, and several begin alike.
CREATE TABLE band (id INT, low INT, high INT);
INSERT INTO band
SELECT i, NULLIF(i DIV 2 * 13 - 120, -107), NULLIF(i DIV 2 * 13 - 120 + i * 11 % 23 - 3, -42)
FROM (SELECT a.n * 10 + b.n AS i FROM digit a, digit b WHERE a.n < 4) AS counted;
#> 40 inserted

-- @find rows sorted for a band
EXPLAIN ANALYZE SELECT COUNT(*) FROM spot s JOIN band b ON s.x BETWEEN b.low AND b.high;
#> found: rows sorted for a band

SELECT COUNT(*), SUM(s.id * b.id) FROM spot s JOIN band b ON s.x BETWEEN b.low AND b.high;
#> 443 | 1275681

SELECT COUNT(*), SUM(s.id * b.id) FROM spot s JOIN band b ON b.low < s.x AND s.x < b.high + 0.5 AND (s.id + b.id) % 2;
#> 200 | 573334

SELECT COUNT(*), SUM(s.id * b.id) FROM spot s JOIN band b ON b.low >= s.x AND b.low < s.x + 20;
#> 928 | 2949101

SELECT COUNT(*), SUM(s.id * b.id) FROM spot s JOIN band b ON b.high > s.x;
#> 6320 | 25301579

SELECT COUNT(*), SUM(s.id * b.id) FROM spot s JOIN band b ON b.high <= s.x;
#> 5640 | 9576901

SELECT COUNT(*), COUNT(b.id) FROM spot s LEFT JOIN band b ON s.x BETWEEN b.low AND b.high;
#> 461 | 443

SELECT COUNT(*), COUNT(s.id) FROM band b LEFT JOIN spot s ON s.x BETWEEN b.low AND b.high;
#> 454 | 443

SELECT SUM(id) FROM spot WHERE EXISTS (SELECT 1 FROM band WHERE x BETWEEN low AND high);
#> 42421

SELECT SUM(id) FROM spot WHERE NOT EXISTS (SELECT 1 FROM band WHERE x BETWEEN low AND high);
#> 2429

SELECT SUM(id) FROM band WHERE EXISTS (SELECT 1 FROM spot WHERE x BETWEEN low AND high);
#> 561

SELECT SUM(id) FROM band WHERE NOT EXISTS (SELECT 1 FROM spot WHERE x BETWEEN low AND high);
#> 219

SELECT SUM(EXISTS (SELECT 1 FROM band WHERE x > low AND x < high)) FROM spot;
#> 266

-- Values that a double cannot tell apart are still compared exactly.
SELECT COUNT(*), SUM(a.id * b.id) FROM spot a JOIN spot b ON a.u < b.u AND b.id % 7 = 0;
#> 6536 | 143027374

SELECT COUNT(*), SUM(a.id * b.id) FROM spot a JOIN spot b ON a.d > b.d AND a.x <= b.x;
#> 22178 | 498697987

SELECT COUNT(*), SUM(a.id * b.id) FROM spot a JOIN spot b ON a.s >= b.s AND a.s < CONCAT(b.s, '5');
#> 725 | 18016650

SELECT COUNT(*), SUM(a.id * b.id) FROM spot a JOIN spot b ON a.f BETWEEN -b.f - 1 AND -b.f;
#> 1493 | 22054235

SELECT COUNT(*), SUM(a.id * b.id) FROM spot a JOIN spot b ON a.day > b.day AND a.day <= b.day + INTERVAL 50 HOUR;
#> 597 | 17775551
