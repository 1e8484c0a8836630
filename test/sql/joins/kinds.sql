CREATE TABLE a (id INT NOT NULL, k INT, s VARCHAR(20));
CREATE TABLE b (id INT NOT NULL, k INT, s VARCHAR(20));
CREATE TABLE nothing (k INT);
INSERT INTO a VALUES (1, 10, 'x'), (2, 20, 'y'), (3, 20, NULL), (4, NULL, 'x'), (5, 50, '');
#> 5 inserted
INSERT INTO b VALUES (6, 20, 'y'), (7, 20, 'z'), (8, NULL, NULL), (9, 90, ''), (10, 10, 'X');
#> 5 inserted

SELECT a.id, b.id FROM a JOIN b ON a.k = b.k;
#> 1 | 10
#> 2 | 6
#> 2 | 7
#> 3 | 6
#> 3 | 7
SELECT a.id, b.id FROM a LEFT JOIN b ON a.k = b.k;
#> 1 | 10
#> 2 | 6
#> 2 | 7
#> 3 | 6
#> 3 | 7
#> 4 | NULL
#> 5 | NULL
SELECT a.id, b.id FROM a RIGHT JOIN b ON a.k = b.k;
#> 1 | 10
#> 2 | 6
#> 2 | 7
#> 3 | 6
#> 3 | 7
#> NULL | 8
#> NULL | 9
-- @quern
SELECT a.id, b.id FROM a FULL JOIN b ON a.k = b.k AND a.id < 3;
#> 1 | 10
#> 2 | 6
#> 2 | 7
#> 3 | NULL
#> 4 | NULL
#> 5 | NULL
#> NULL | 8
#> NULL | 9
SELECT a.id, b.id FROM a JOIN b ON a.k <=> b.k AND a.s <=> b.s;
#> 2 | 6
SELECT COUNT(*), SUM(a.id * b.id) FROM a CROSS JOIN b;
#> 25 | 600

-- Without an equality, every pair is tested.
SELECT a.id, b.id FROM a LEFT JOIN b ON a.k > b.k + 20;
#> 1 | NULL
#> 2 | NULL
#> 3 | NULL
#> 4 | NULL
#> 5 | 10
#> 5 | 6
#> 5 | 7
-- @quern
SELECT a.id, b.id FROM a FULL JOIN b ON a.k > b.k + 20;
#> 1 | NULL
#> 2 | NULL
#> 3 | NULL
#> 4 | NULL
#> 5 | 10
#> 5 | 6
#> 5 | 7
#> NULL | 8
#> NULL | 9

-- A condition of an outer join decides what matches, and drops no row of the kept side.
SELECT a.id, b.id FROM a LEFT JOIN b ON a.k = b.k AND a.id = 2 AND b.id = 7;
#> 1 | NULL
#> 2 | 7
#> 3 | NULL
#> 4 | NULL
#> 5 | NULL
SELECT a.id FROM a LEFT JOIN b ON a.k = b.k WHERE b.id IS NULL;
#> 4
#> 5
SELECT a.id, one FROM a LEFT JOIN (SELECT k, 1 AS one FROM b WHERE id > 8) AS d ON a.k = d.k;
#> 1 | 1
#> 2 | NULL
#> 3 | NULL
#> 4 | NULL
#> 5 | NULL
SELECT a.id, nothing.k FROM nothing RIGHT JOIN a ON a.k = nothing.k;
#> 1 | NULL
#> 2 | NULL
#> 3 | NULL
#> 4 | NULL
#> 5 | NULL

-- The padded rows pass through the joins that follow.
SELECT a.id, b.id, c.id FROM a RIGHT JOIN b ON a.k = b.k LEFT JOIN a AS c ON c.k <=> a.k AND c.id > 2;
#> 1 | 10 | NULL
#> 2 | 6 | 3
#> 2 | 7 | 3
#> 3 | 6 | 3
#> 3 | 7 | 3
#> NULL | 8 | 4
#> NULL | 9 | 4
SELECT a.id, b.id, c.id FROM a LEFT JOIN (b JOIN a AS c ON b.s = c.s) ON a.k = b.k;
#> 1 | NULL | NULL
#> 2 | 6 | 2
#> 3 | 6 | 2
#> 4 | NULL | NULL
#> 5 | NULL | NULL

-- Two columns of one table equal a third, and so each other.
SELECT a.id, b.id FROM a, b, a AS c WHERE a.k = b.k AND a.k = b.id AND c.k = b.k;
#> 1 | 10
SELECT a.id, b.id, c.id FROM a, b, a AS c WHERE a.id + b.id = c.k AND c.id = 1;
#> 1 | 9 | 1
#> 2 | 8 | 1
#> 3 | 7 | 1
#> 4 | 6 | 1

SELECT id FROM a WHERE EXISTS (SELECT * FROM b WHERE b.k = a.k AND b.s <> a.s);
#> 1
#> 2
SELECT id FROM a WHERE NOT EXISTS (SELECT * FROM b WHERE b.k = a.k);
#> 4
#> 5
SELECT id, k IN (SELECT k FROM b), k NOT IN (SELECT k FROM nothing) FROM a;
#> 1 | 1 | 1
#> 2 | 1 | 1
#> 3 | 1 | 1
#> 4 | NULL | 1
#> 5 | NULL | 1

-- Keys of different types are compared exactly.
CREATE TABLE signed_keys (n BIGINT, d DECIMAL(30, 2), day DATE);
CREATE TABLE unsigned_keys (n BIGINT UNSIGNED, d DECIMAL(10, 4), moment DATETIME);
INSERT INTO signed_keys VALUES (-1, 1.5, '2026-01-01'), (9007199254740993, 7, '2026-01-02'), (7, 1e25, NULL);
#> 3 inserted
INSERT INTO unsigned_keys VALUES (18446744073709551615, 1.5, '2026-01-01'), (9007199254740992, 7.0001, '2026-01-02 00:00:01'), (7, 7, NULL);
#> 3 inserted
SELECT s.n FROM signed_keys AS s JOIN unsigned_keys AS u ON s.n = u.n;
#> 7
SELECT s.d, u.d FROM signed_keys AS s JOIN unsigned_keys AS u ON s.d = u.d;
#> 1.50 | 1.5000
#> 7.00 | 7.0000
SELECT day FROM signed_keys JOIN unsigned_keys ON day = moment;
#> 2026-01-01

-- On a cluster, both sides are now shuffled.
SET disabled_optimizations = 'broadcast_joins';
-- @quern
SELECT a.id, b.id, c.id FROM a FULL JOIN b ON a.k = b.k LEFT JOIN a AS c ON c.k <=> a.k AND c.id > 2;
#> 1 | 10 | NULL
#> 2 | 6 | 3
#> 2 | 7 | 3
#> 3 | 6 | 3
#> 3 | 7 | 3
#> 4 | NULL | 4
#> 5 | NULL | 5
#> NULL | 8 | 4
#> NULL | 9 | 4
SELECT a.k, COUNT(*) OVER (PARTITION BY a.k) FROM a RIGHT JOIN b ON a.k = b.k;
#> 10 | 1
#> 20 | 4
#> 20 | 4
#> 20 | 4
#> 20 | 4
#> NULL | 2
#> NULL | 2
SELECT a.id, b.id, c.id FROM a JOIN b ON a.s = b.s JOIN a AS c ON c.s = b.s;
#> 2 | 6 | 2
#> 5 | 9 | 5

-- Without keys, a large batch meets the table a row at a time, until few of its rows still look for a match.
-- @quern
SELECT COUNT(*), SUM(a.number * b.number), COUNT(b.number)
FROM numbers(10000) a LEFT JOIN numbers(12) b ON a.number % 17 = b.number OR a.number % 50 = b.number + 40 WHERE a.number % 3 > 0;
#> 7535 | 157600454 | 5959

-- @quern
SELECT COUNT(*) FROM numbers(10000) a WHERE NOT EXISTS (SELECT 1 FROM numbers(12) b WHERE a.number % (b.number + 2) = 0 OR a.number % 4 = b.number + 3);
#> 958
