-- Enough rows for several threads, runs and units. `n` is a permutation of 0 to 149999, so the answers are known.
CREATE TABLE shuffled (n INT NOT NULL, label VARCHAR(40) NOT NULL);
-- @quern
INSERT INTO shuffled
SELECT number * 7919 % 150000, CONCAT('a long shared prefix ', LPAD(number * 7919 % 150000, 6, '0')) FROM numbers(150000);
#> 150000 inserted

-- @quern
SELECT COUNT(*), SUM(place = n DIV 1000 + 1), SUM(size = 150) FROM (
  SELECT n, ROW_NUMBER() OVER (PARTITION BY n % 1000 ORDER BY label) AS place, COUNT(*) OVER (PARTITION BY n % 1000) AS size
  FROM shuffled) AS ranked;
#> 150000 | 150000 | 150000

-- One partition, with frames longer than a kernel reads in one call.
-- @quern
SELECT SUM(running = n * (n + 1) DIV 2), SUM(least_n = GREATEST(n - 140000, 0)), SUM(rest = 150000 - n) FROM (
  SELECT n, SUM(n) OVER (ORDER BY n) AS running, MIN(n) OVER (ORDER BY n RANGE 140000 PRECEDING) AS least_n,
    COUNT(*) OVER (ORDER BY n ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS rest
  FROM shuffled) AS framed;
#> 150000 | 150000 | 150000

-- One partition, ranked in parts. Sets of 7 peers lie across the samples that cut it.
-- @quern
SELECT SUM(place = n DIV 7 * 7 + 1), SUM(part = n DIV 15000 + 1), SUM(ROUND(share * 150000) = LEAST(n DIV 7 * 7 + 7, 150000)) FROM (
  SELECT n, RANK() OVER w AS place, CUME_DIST() OVER w AS share, NTILE(10) OVER (ORDER BY label) AS part
  FROM shuffled WINDOW w AS (ORDER BY n DIV 7)) AS ranked;
#> 150000 | 150000 | 150000
