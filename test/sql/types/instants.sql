-- In Paris, the hour from 02:00 on this day came twice. The oracle has no named zones.
CREATE TABLE event (id INT, at TIMESTAMP NULL, due TIMESTAMP NULL DEFAULT '2024-10-27 01:30:00');
INSERT INTO event (id, at) VALUES (1, '2024-10-27 00:30:00'), (2, '2024-10-27 01:10:00'), (3, '2024-10-27 01:30:00');
#> 3 inserted
-- @quern
SET time_zone = 'Europe/Paris';
-- @quern
SELECT id, at FROM event ORDER BY at;
#> 1 | 2024-10-27 02:30:00
#> 2 | 2024-10-27 02:10:00
#> 3 | 2024-10-27 02:30:00
-- @quern
SELECT at, UNIX_TIMESTAMP(at), COUNT(*) FROM event GROUP BY at ORDER BY at;
#> 2024-10-27 02:30:00 | 1729989000 | 1
#> 2024-10-27 02:10:00 | 1729991400 | 1
#> 2024-10-27 02:30:00 | 1729992600 | 1
-- @quern
SELECT DISTINCT at FROM event ORDER BY at DESC;
#> 2024-10-27 02:30:00
#> 2024-10-27 02:10:00
#> 2024-10-27 02:30:00
SELECT a.id, b.id FROM event AS a JOIN event AS b USING (at);
#> 1 | 1
#> 2 | 2
#> 3 | 3

-- A copy keeps the instant, and so does a default.
CREATE TABLE copy AS SELECT * FROM event;
INSERT INTO copy (id, at) SELECT * FROM (SELECT DISTINCT id, at FROM event) AS d;
#> 3 inserted
INSERT INTO copy (id, at) SELECT a.id, b.at FROM event AS a LEFT JOIN (SELECT * FROM event WHERE id > 1) AS b USING (id);
#> 3 inserted
SELECT id, UNIX_TIMESTAMP(at), UNIX_TIMESTAMP(due), COUNT(*) FROM copy GROUP BY id, at, due;
#> 1 | 1729989000 | 1729992600 | 2
#> 1 | NULL | 1729992600 | 1
#> 2 | 1729991400 | 1729992600 | 3
#> 3 | 1729992600 | 1729992600 | 3
