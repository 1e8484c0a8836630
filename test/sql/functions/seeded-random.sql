-- However many threads read them, stored rows take MySQL's numbers in the order of their table.
CREATE TABLE drawn (id INT PRIMARY KEY, kind INT);
-- @quern
INSERT INTO drawn SELECT number, number % 500 FROM numbers(20000);
#> 20000 inserted
-- @quern
INSERT INTO drawn SELECT number + 20000, number % 500 FROM numbers(10000);
#> 10000 inserted
-- @quern
SELECT COUNT(*), SUM(id) FROM drawn WHERE RAND(7) < 0.01;
#> 317 | 4934459
-- @quern
SELECT id FROM drawn ORDER BY RAND(42) LIMIT 3;
#> 16430
#> 14136
#> 28348
-- @quern
SELECT COUNT(*), SUM(number) FROM numbers(300000) WHERE RAND(7) < 0.01;
#> 3065 | 455239016

-- Another condition takes a part of the same sample, even if it skips a segment.
-- @quern
SELECT SUM(id >= 20000) FROM drawn WHERE RAND(7) < 0.01;
#> 115
-- @quern
SELECT COUNT(*) FROM drawn WHERE id >= 20000 AND RAND(7) < 0.01;
#> 115

-- Other rows are sorted first.
-- @quern
SELECT COUNT(*), SUM(a.id) FROM drawn AS a JOIN drawn AS b ON a.kind = b.id WHERE RAND(7) < 0.01;
#> 317 | 4934459
-- @quern
SELECT COUNT(*) FROM drawn AS a JOIN drawn AS b ON a.kind = b.id WHERE RAND(7) < 0.01;
#> 317
-- @quern
SELECT kind FROM drawn GROUP BY kind ORDER BY RAND(42) LIMIT 3;
#> 61
#> 253
#> 474
-- @quern
SELECT COUNT(*) FROM drawn AS a JOIN drawn AS b ON a.kind = b.id AND RAND(7) < 0.01;
#> ERROR 1235 (42000): Quern does not support RAND with a constant seed in the condition of a join
