-- Windows that are filtered to their first rows, and aggregates over whole partitions, which need no sort.
CREATE TABLE runs (id INT NOT NULL, team VARCHAR(10) COLLATE utf8mb4_general_ci, score INT, note VARCHAR(40));
INSERT INTO runs VALUES
  (1, 'a', 5, 'a note of more than eight bytes'), (2, 'A', 9, NULL), (3, 'a', 9, 'third'), (4, 'a', NULL, 'fourth'),
  (5, NULL, 1, 'fifth'), (6, NULL, 2, NULL), (7, 'b', NULL, 'seventh'), (8, 'a', 7, 'eighth');
#> 8 inserted

-- All columns come from the one row, NULLs too.
SELECT id, team, note, place FROM (
  SELECT runs.*, ROW_NUMBER() OVER (PARTITION BY team ORDER BY score DESC, id) AS place FROM runs) AS ranked WHERE place = 1;
#> 2 | A | NULL | 1
#> 6 | NULL | NULL | 1
#> 7 | b | seventh | 1

SELECT id FROM (SELECT id, ROW_NUMBER() OVER (PARTITION BY team ORDER BY score) AS place FROM runs) AS ranked WHERE place < 2;
#> 4
#> 5
#> 7

SELECT COUNT(*) FROM (SELECT ROW_NUMBER() OVER (PARTITION BY team) AS place FROM runs) AS ranked WHERE place = 1;
#> 3

SELECT id FROM (SELECT id, ROW_NUMBER() OVER (PARTITION BY team ORDER BY id) AS place FROM runs WHERE id > 8) AS ranked WHERE place = 1;
#> (no rows)

SELECT id FROM (SELECT id, RANK() OVER (PARTITION BY team ORDER BY score DESC) AS place FROM runs) AS ranked WHERE place = 1;
#> 2
#> 3
#> 6
#> 7

SELECT id, place, dense FROM (
  SELECT id, RANK() OVER w AS place, DENSE_RANK() OVER w AS dense FROM runs WINDOW w AS (ORDER BY score DESC)) AS ranked
WHERE dense BETWEEN 2 AND 3;
#> 1 | 4 | 3
#> 8 | 3 | 2

-- The other call sees the rows that the filter drops.
SELECT id, total FROM (
  SELECT id, ROW_NUMBER() OVER w AS place, LEAD(id) OVER w AS total FROM runs WINDOW w AS (PARTITION BY team ORDER BY id)) AS ranked
WHERE place = 1;
#> 1 | 2
#> 5 | 6
#> 7 | NULL

-- More partitions than the filter's table holds. `n` is a permutation of 0 to 199999.
CREATE TABLE many (n INT NOT NULL, label VARCHAR(40) NOT NULL, odd INT);
-- @quern
INSERT INTO many
SELECT n, CONCAT('a long shared prefix ', LPAD(n, 6, '0')), NULLIF(n % 2, 0) FROM (SELECT number * 7919 % 200000 AS n FROM numbers(200000)) AS numbered;
#> 200000 inserted

-- @quern
SELECT COUNT(*), MIN(n), SUM(RIGHT(label, 6) = n) FROM (
  SELECT n, label FROM many QUALIFY ROW_NUMBER() OVER (PARTITION BY n % 50000 ORDER BY label DESC) = 1) AS latest;
#> 50000 | 150000 | 50000

-- @quern
SELECT COUNT(*), MAX(n) FROM (SELECT n FROM many QUALIFY ROW_NUMBER() OVER (PARTITION BY n % 50000 ORDER BY label) <= 3) AS earliest;
#> 150000 | 149999

-- @quern
SELECT odd, COUNT(*), MIN(n) FROM (
  SELECT n, odd FROM many QUALIFY DENSE_RANK() OVER (PARTITION BY odd ORDER BY n DIV 100 DESC) <= 3) AS latest GROUP BY odd;
#> 1 | 150 | 199701
#> NULL | 150 | 199700

-- @quern
SELECT odd, COUNT(*), MAX(n) FROM (SELECT n, odd FROM many QUALIFY RANK() OVER (PARTITION BY odd ORDER BY n DIV 100) <= 51) AS earliest GROUP BY odd;
#> 1 | 100 | 199
#> NULL | 100 | 198

-- @quern
SELECT COUNT(*), SUM(RIGHT(entry, 6) = part), SUM(RIGHT(finish, 6) = part + 150000), COUNT(nothing) FROM (
  SELECT n % 50000 AS part, MIN_BY(label, n) AS entry, MAX_BY(label, n) AS finish, MIN_BY(label, odd) AS nothing FROM many GROUP BY part) AS visits;
#> 50000 | 50000 | 50000 | 25000

-- NULL keys are one partition.
-- @quern
SELECT odd, COUNT(*), MIN(own), MAX(own), MIN(everyone) FROM (
  SELECT odd, MAX(n) OVER (PARTITION BY odd) AS own, COUNT(odd) OVER () AS everyone FROM many) AS totals GROUP BY odd;
#> 1 | 100000 | 199999 | 199999 | 100000
#> NULL | 100000 | 199998 | 199998 | 100000

-- The totals are of the very rows that they are added to.
-- @quern
SELECT SUM(wrong) FROM (
  SELECT COUNT(*) <> MAX(size) AS wrong FROM (
    SELECT part, COUNT(*) OVER (PARTITION BY part) AS size FROM (SELECT FLOOR(RAND() * 50) AS part FROM many WHERE RAND() < 0.5) AS drawn) AS sized
  GROUP BY part) AS checked;
#> 0

-- @quern
SELECT odd, COUNT(DISTINCT n % 10), COUNT(DISTINCT label), COUNT(DISTINCT odd), SUM(DISTINCT odd), COUNT(*), MEDIAN(n) FROM many GROUP BY odd;
#> 1 | 5 | 100000 | 1 | 1 | 100000 | 100000
#> NULL | 5 | 100000 | 0 | NULL | 100000 | 99999

-- @quern
SELECT COUNT(DISTINCT n), SUM(DISTINCT odd), COUNT(*), MIN(label) FROM many WHERE n % 7 = 8;
#> 0 | NULL | 0 | NULL
