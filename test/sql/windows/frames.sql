CREATE TABLE pay (id INT NOT NULL, team VARCHAR(10), amount INT, rate DECIMAL(6,2), day DATE);
INSERT INTO pay VALUES
  (1, 'a', 10, 1.50, '2024-01-30'), (2, 'a', 20, 2.25, '2024-01-31'), (3, 'a', 20, NULL, '2024-02-29'),
  (4, 'a', 45, 4.00, '2024-03-01'), (5, 'b', NULL, 0.10, NULL), (6, 'b', 5, 0.20, '2024-01-01'),
  (7, 'b', 7, 0.20, '2024-01-03'), (8, NULL, 1, 9.99, '2024-01-01');
#> 8 inserted

-- The default frame ends with the last row that ties.
SELECT id, SUM(amount) OVER w, COUNT(rate) OVER w, AVG(rate) OVER w, MAX(day) OVER w
FROM pay WINDOW w AS (PARTITION BY team ORDER BY amount);
#> 1 | 10 | 1 | 1.500000 | 2024-01-30
#> 2 | 50 | 2 | 1.875000 | 2024-02-29
#> 3 | 50 | 2 | 1.875000 | 2024-02-29
#> 4 | 95 | 3 | 2.583333 | 2024-03-01
#> 5 | NULL | 1 | 0.100000 | NULL
#> 6 | 5 | 2 | 0.150000 | 2024-01-01
#> 7 | 12 | 3 | 0.166667 | 2024-01-03
#> 8 | 1 | 1 | 9.990000 | 2024-01-01

SELECT id, SUM(amount) OVER w, MIN(amount) OVER w, MAX(team) OVER w, BIT_XOR(id) OVER w
FROM pay WINDOW w AS (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING);
#> 1 | 30 | 10 | a | 3
#> 2 | 50 | 10 | a | 0
#> 3 | 95 | 10 | a | 4
#> 4 | 85 | 20 | b | 0
#> 5 | 70 | 5 | b | 4
#> 6 | 57 | 5 | b | 0
#> 7 | 13 | 1 | b | 12
#> 8 | 13 | 1 | b | 9

-- Frames that hold no rows.
SELECT id, SUM(id) OVER w, COUNT(*) OVER w, FIRST_VALUE(id) OVER w
FROM pay WINDOW w AS (PARTITION BY team ORDER BY id ROWS BETWEEN 2 FOLLOWING AND UNBOUNDED FOLLOWING);
#> 1 | 7 | 2 | 3
#> 2 | 4 | 1 | 4
#> 3 | NULL | 0 | NULL
#> 4 | NULL | 0 | NULL
#> 5 | 7 | 1 | 7
#> 6 | NULL | 0 | NULL
#> 7 | NULL | 0 | NULL
#> 8 | NULL | 0 | NULL

-- A row whose key is NULL has only its peers.
SELECT id, COUNT(*) OVER (ORDER BY amount RANGE BETWEEN 5 PRECEDING AND 10 FOLLOWING),
  SUM(id) OVER (ORDER BY amount DESC RANGE BETWEEN 13 PRECEDING AND CURRENT ROW),
  SUM(id) OVER (ORDER BY rate RANGE BETWEEN 0.75 PRECEDING AND 0.1 FOLLOWING)
FROM pay;
#> 1 | 5 | 6 | 1
#> 2 | 2 | 5 | 3
#> 3 | 2 | 5 | 3
#> 4 | 1 | 4 | 4
#> 5 | 1 | 5 | 18
#> 6 | 4 | 14 | 18
#> 7 | 3 | 13 | 18
#> 8 | 4 | 22 | 8

-- @differs MariaDB has no INTERVAL in frames
SELECT id, COUNT(*) OVER (ORDER BY day RANGE BETWEEN CURRENT ROW AND INTERVAL 1 MONTH FOLLOWING),
  COUNT(*) OVER (ORDER BY day DESC RANGE INTERVAL 36 HOUR PRECEDING),
  COUNT(*) OVER (ORDER BY day RANGE BETWEEN INTERVAL 9000 YEAR PRECEDING AND INTERVAL 9000 YEAR FOLLOWING)
FROM pay;
#> 1 | 3 | 2 | 7
#> 2 | 2 | 1 | 7
#> 3 | 2 | 2 | 7
#> 4 | 1 | 1 | 7
#> 5 | 1 | 1 | 1
#> 6 | 5 | 2 | 7
#> 7 | 3 | 1 | 7
#> 8 | 5 | 2 | 7

-- A month after the later of the first two times is the earlier time, so the frame's end moves back.
CREATE TABLE moments (at DATETIME NOT NULL);
INSERT INTO moments VALUES ('2023-01-30 23:00:00'), ('2023-01-31 01:00:00'), ('2023-02-28 12:00:00');
#> 3 inserted
-- @differs MariaDB has no INTERVAL in frames
SELECT at, MAX(at) OVER (ORDER BY at RANGE BETWEEN CURRENT ROW AND INTERVAL 1 MONTH FOLLOWING) FROM moments;
#> 2023-01-30 23:00:00 | 2023-02-28 12:00:00
#> 2023-01-31 01:00:00 | 2023-01-31 01:00:00
#> 2023-02-28 12:00:00 | 2023-02-28 12:00:00

CREATE TABLE ends (signed_end BIGINT, unsigned_end BIGINT UNSIGNED, double_end DOUBLE);
INSERT INTO ends VALUES (-9223372036854775808, 0, -1.7e308), (9223372036854775806, 1, 0), (9223372036854775807, 18446744073709551615, 1.7e308);
#> 3 inserted
-- @differs MariaDB overflows
SELECT signed_end, COUNT(*) OVER (ORDER BY signed_end RANGE BETWEEN 5 PRECEDING AND 5 FOLLOWING),
  COUNT(*) OVER (ORDER BY unsigned_end RANGE BETWEEN 5 PRECEDING AND 5 FOLLOWING),
  COUNT(*) OVER (ORDER BY double_end RANGE BETWEEN 1.7e308 PRECEDING AND 1.7e308 FOLLOWING)
FROM ends;
#> -9223372036854775808 | 1 | 2 | 2
#> 9223372036854775806 | 2 | 2 | 3
#> 9223372036854775807 | 2 | 1 | 2

-- A large value that has left the frame leaves no rounding error behind.
-- @differs MariaDB subtracts the values that leave
SELECT id, SUM(IF(id = 1, 1e30, 1e0)) OVER (ORDER BY id ROWS 1 PRECEDING) FROM pay WHERE id < 5;
#> 1 | 1e30
#> 2 | 1e30
#> 3 | 2
#> 4 | 2

-- @differs MariaDB has an error of its own
SELECT COUNT(*) OVER (ORDER BY team RANGE 1 PRECEDING) FROM pay;
#> ERROR 3587 (HY000): A RANGE frame with an offset needs a numeric ORDER BY expression and a number, or a temporal one and an INTERVAL

-- @differs MariaDB has an error of its own
SELECT COUNT(*) OVER (ORDER BY day RANGE 1 PRECEDING) FROM pay;
#> ERROR 3587 (HY000): A RANGE frame with an offset needs a numeric ORDER BY expression and a number, or a temporal one and an INTERVAL

-- @differs MariaDB has no INTERVAL in frames
SELECT COUNT(*) OVER (ORDER BY day RANGE INTERVAL '1:2:3' HOUR_MINUTE PRECEDING) FROM pay;
#> ERROR 3586 (HY000): A window's frame has an INTERVAL with too many fields for HOUR_MINUTE
