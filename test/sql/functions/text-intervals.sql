-- Text that is moved by an interval stays text, with a time and a fraction only where it has them.
WITH RECURSIVE days (day) AS (SELECT '2024-02-28' UNION ALL SELECT day + INTERVAL 1 DAY FROM days WHERE day < '2024-03-01')
SELECT day FROM days;
#> 2024-02-28
#> 2024-02-29
#> 2024-03-01

CREATE TABLE moments (written VARCHAR(30));
INSERT INTO moments VALUES ('2024-01-31'), ('2024-01-31 00:00:00'), ('2024-01-31 10:20:30.5'), ('20240131'), ('soon'), (NULL);
#> 6 inserted

-- @differs MariaDB shows a fraction of zeros, where MySQL leaves it out
SELECT written, written + INTERVAL 1 MONTH, DATE_SUB(written, INTERVAL 24 HOUR), YEAR(written - INTERVAL 1 YEAR),
  written + INTERVAL 1 DAY + INTERVAL 1 DAY, written + INTERVAL 1 DAY = DATE '2024-02-01'
FROM moments;
#> 2024-01-31 00:00:00 | 2024-02-29 00:00:00 | 2024-01-30 00:00:00 | 2023 | 2024-02-02 00:00:00 | 1
#> 2024-01-31 10:20:30.5 | 2024-02-29 10:20:30.500000 | 2024-01-30 10:20:30.500000 | 2023 | 2024-02-02 10:20:30.500000 | 0
#> 2024-01-31 | 2024-02-29 | 2024-01-30 00:00:00 | 2023 | 2024-02-02 | 1
#> 20240131 | 2024-02-29 | 2024-01-30 00:00:00 | 2023 | 2024-02-02 | 1
#> NULL | NULL | NULL | NULL | NULL | NULL
#> soon | NULL | NULL | NULL | NULL | NULL
