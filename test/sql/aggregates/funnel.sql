CREATE TABLE events (visitor VARCHAR(20) NOT NULL, at DATETIME, step INT);
INSERT INTO events VALUES
  ('all', '2024-01-01 10:01:00', 3), ('all', '2024-01-01 10:00:00', 1), ('all', '2024-01-01 10:00:30', 2),
  ('too slow', '2024-01-01 10:00:00', 1), ('too slow', '2024-01-01 10:00:40', 2), ('too slow', '2024-01-01 10:01:01', 3),
  ('out of order', '2024-01-01 10:00:00', 2), ('out of order', '2024-01-01 10:00:01', 1), ('out of order', '2024-01-01 10:00:02', 3),
  ('second try', '2024-01-01 09:00:00', 1), ('second try', '2024-01-01 10:00:00', 1), ('second try', '2024-01-01 10:00:05', 2),
  ('at once', '2024-01-01 10:00:00', 2), ('at once', '2024-01-01 10:00:00', 1),
  ('never began', '2024-01-01 10:00:00', 2), ('never began', NULL, 1), ('never began', '2024-01-01 10:00:01', NULL);
#> 17 inserted

-- @quern
SELECT visitor, WINDOW_FUNNEL(60, at, step = 1, step = 2, step = 3), WINDOW_FUNNEL(0, DATE(at), step = 1, step = 2, step = 3)
FROM events GROUP BY visitor;
#> all | 3 | 3
#> at once | 2 | 2
#> never began | 0 | 0
#> out of order | 1 | 3
#> second try | 2 | 2
#> too slow | 2 | 3

-- @quern
SELECT WINDOW_FUNNEL(5, number, number = 1, number = 6, number = 7) FROM numbers(10);
#> 2

-- @quern
SELECT WINDOW_FUNNEL(5, at, step = 1) FROM events WHERE step > 100;
#> 0

-- @quern
SELECT WINDOW_FUNNEL(-1, at, step = 1) FROM events;
#> ERROR 1210 (HY000): Incorrect arguments to window_funnel: the window must be a constant integer of at least 0

-- @quern
SELECT WINDOW_FUNNEL(1, visitor, step = 1) FROM events;
#> ERROR 1210 (HY000): Incorrect arguments to window_funnel: the time must be an integer, a date, a time or a datetime, not a varchar(20)
