CREATE VIEW digit AS SELECT 0 AS n UNION ALL SELECT 1 UNION ALL SELECT 2 UNION ALL SELECT 3 UNION ALL SELECT 4
  UNION ALL SELECT 5 UNION ALL SELECT 6 UNION ALL SELECT 7 UNION ALL SELECT 8 UNION ALL SELECT 9;
CREATE VIEW counter AS SELECT a.n * 10000 + b.n * 1000 + c.n * 100 + d.n * 10 + e.n AS number
  FROM digit a, digit b, digit c, digit d, digit e;
CREATE TABLE word (text VARCHAR(60), n INT NOT NULL, KEY (text));
CREATE TABLE usage_of (text VARCHAR(60), n INT NOT NULL);

-- Keys of 3 to 46 bytes that differ only at their end, enough of them for a table beyond the cache.
INSERT INTO word SELECT IF(number % 1000 = 0, NULL, CONCAT(REPEAT('é', number % 20), 'k', number, '.')), number
  FROM counter WHERE number < 40000;
#> 40000 inserted
INSERT INTO usage_of SELECT IF(number % 999 = 0, NULL, CONCAT(REPEAT('é', number % 20), 'k', number % 60000, '.')), number
  FROM counter;
#> 100000 inserted

SELECT COUNT(*), SUM(w.n), MIN(w.text), MAX(w.text) FROM word w JOIN usage_of u ON w.text = u.text;
#> 79840 | 1596764040 | k100. | ééééééééééééééééééék9999.

-- @find dictionary entries packed
EXPLAIN ANALYZE SELECT COUNT(*) FROM word w JOIN usage_of u ON w.text = u.text;
#> found: dictionary entries packed

SET disabled_optimizations = 'dictionary_evaluation,direct_probing';
SELECT COUNT(*), SUM(w.n), MIN(w.text), MAX(w.text) FROM word w JOIN usage_of u ON w.text = u.text;
#> 79840 | 1596764040 | k100. | ééééééééééééééééééék9999.
SET disabled_optimizations = '';

-- The lowest code is NULL's, which is no minimum.
SELECT MIN(text), MAX(text) FROM word;
#> k100. | ééééééééééééééééééék9999.
SELECT MIN(text), MAX(text) FROM word WHERE n % 1000 = 0;
#> NULL | NULL
SELECT MIN(text), MAX(text) FROM word WHERE n % 1000 < 2;
#> ék1. | ék9001.

-- Short items are searched as words, in which a longer value or a trailing zero byte must still differ.
SELECT v, v IN ('a', 'b', 'c', 'd', 'e', '', 'abcdefg', 'é') AS found
FROM (SELECT 'abcdefg' AS v UNION ALL SELECT 'abcdefgh' UNION ALL SELECT 'abcdef' UNION ALL SELECT '' UNION ALL SELECT 'é') AS d;
#> '' | 1
#> abcdef | 0
#> abcdefg | 1
#> abcdefgh | 0
#> é | 1
SELECT HEX(v), v IN ('a', 'b', 'c', 'd', 'e', 'f', 'g') AS found FROM (SELECT 'g\0' AS v UNION ALL SELECT 'g') AS d;
#> 67 | 1
#> 6700 | 0
