CREATE TABLE t (id INT, url TEXT, always TEXT NOT NULL);
INSERT INTO t
SELECT number, IF(number % 1000 = 1, NULL, CONCAT('http://', ELT(1 + number % 3, 'a', 'b', ''), '/', number)), CONCAT(number, ':', number % 4)
FROM numbers(90000) ORDER BY number;
#> 90000 inserted

-- The few results of a large dictionary get codes of their own, which an array can take.
-- @find distinct results given codes
EXPLAIN ANALYZE SELECT SUBSTRING_INDEX(SUBSTRING(url, 8), '/', 1) AS host, COUNT(*) FROM t GROUP BY host;
#> found: distinct results given codes
-- @find rows aggregated in a direct array
EXPLAIN ANALYZE SELECT SUBSTRING_INDEX(SUBSTRING(url, 8), '/', 1) AS host, RIGHT(always, 1) AS part, SUM(id) FROM t GROUP BY host, part;
#> found: rows aggregated in a direct array
SELECT SUBSTRING_INDEX(SUBSTRING(url, 8), '/', 1) AS host, COUNT(*) FROM t GROUP BY host HAVING host <> '' OR host IS NULL;
#> NULL | 90
#> a | 29970
#> b | 29970
SELECT COUNT(*) FROM (SELECT SUBSTRING_INDEX(SUBSTRING(url, 8), '/', 1) AS host, RIGHT(always, 1) AS part, SUM(id) FROM t GROUP BY host, part) g;
#> 13
-- Each row gets its own result, also where only some rows are live.
SELECT COUNT(*) FROM t WHERE id % 7 <> 0 AND RIGHT(always, 1) <> CAST(id % 4 AS CHAR);
#> 0
SELECT COUNT(*) FROM t WHERE id % 7 <> 0 AND NOT SUBSTRING_INDEX(SUBSTRING(url, 8), '/', 1) <=> IF(id % 1000 = 1, NULL, ELT(1 + id % 3, 'a', 'b', ''));
#> 0
-- Without NULL among the results, no code stands for it or for an empty string.
SELECT MIN(part), MAX(part), COUNT(DISTINCT part), SUM(part IS NULL) FROM (SELECT RIGHT(always, 1) AS part FROM t) p;
#> 0 | 3 | 4 | 0
SELECT COUNT(*) FROM t JOIN (SELECT '' AS part UNION ALL SELECT '2') p ON RIGHT(always, 1) = part;
#> 22500

-- Many results keep the codes of their entries.
-- @find distinct results given codes
EXPLAIN ANALYZE SELECT COUNT(DISTINCT REVERSE(url)) FROM t;
#> absent: distinct results given codes
SELECT COUNT(DISTINCT REVERSE(url)) FROM t;
#> 89910
-- Long ones of a dictionary that is large and hardly repeats are computed for each row.
CREATE TABLE many (id INT, word TEXT);
INSERT INTO many SELECT number, CONCAT('a word that is rather long ', number) FROM numbers(140000) ORDER BY number;
#> 140000 inserted
SELECT COUNT(*), COUNT(DISTINCT UPPER(word)) FROM many WHERE UPPER(word) = CONCAT('A WORD THAT IS RATHER LONG ', id);
#> 140000 | 140000
