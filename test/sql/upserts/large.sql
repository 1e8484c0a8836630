-- These are large enough for threads and workers to share.
CREATE TABLE numbered (id INT AUTO_INCREMENT PRIMARY KEY, n INT UNIQUE, hits INT DEFAULT 0);
INSERT INTO numbered (n) SELECT number FROM numbers(100000);
#> 100000 inserted
SELECT MIN(id), MAX(id), COUNT(*) FROM numbered;
#> 1 | 100000 | 100000
INSERT INTO numbered (n, hits) SELECT number * 2, 1 FROM numbers(70000) ON DUPLICATE KEY UPDATE hits = hits + 3;
#> 120000 inserted
SELECT hits, COUNT(*) FROM numbered GROUP BY hits;
#> 0 | 50000
#> 1 | 20000
#> 3 | 50000
INSERT INTO numbered (n) SELECT 1 FROM numbers(5000) ON DUPLICATE KEY UPDATE hits = hits + 1;
#> 10000 inserted
SELECT hits FROM numbered WHERE n = 1;
#> 5000
