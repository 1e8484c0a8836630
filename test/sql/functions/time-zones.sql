CREATE TABLE t (at DATETIME(1), zone VARCHAR(40));
INSERT INTO t VALUES ('2024-03-31 00:59:59.5', 'Europe/Paris'), ('2024-03-31 01:00:00', 'europe/paris'), ('2024-10-27 00:30:00', 'Asia/Kathmandu'),
  ('2024-10-27 01:30:00', '-03:30'), ('2025-01-01 00:00:00', 'Mars/Olympus'), ('2025-07-01 00:00:00', NULL), ('2025-07-02 00:00:00', 'BST');
#> 7 inserted

-- @differs MariaDB knows no names until its tables of zones are loaded
SELECT CONVERT_TZ(at, 'UTC', 'Europe/Paris'), CONVERT_TZ(at, 'UTC', zone), CONVERT_TZ(at, zone, 'America/New_York') FROM t ORDER BY at;
#> 2024-03-31 01:59:59.5 | 2024-03-31 01:59:59.5 | 2024-03-30 19:59:59.5
#> 2024-03-31 03:00:00.0 | 2024-03-31 03:00:00.0 | 2024-03-30 20:00:00.0
#> 2024-10-27 02:30:00.0 | 2024-10-27 06:15:00.0 | 2024-10-26 14:45:00.0
#> 2024-10-27 02:30:00.0 | 2024-10-26 22:00:00.0 | 2024-10-27 01:00:00.0
#> 2025-01-01 01:00:00.0 | NULL | NULL
#> 2025-07-01 02:00:00.0 | NULL | NULL
#> 2025-07-02 02:00:00.0 | NULL | NULL
-- A time that the clocks skip is the moment when they do, and one that occurs twice is the first.
-- @differs MariaDB knows no names until its tables of zones are loaded
SELECT CONVERT_TZ('2024-03-31 02:30:00', 'Europe/Paris', 'UTC'), CONVERT_TZ('2024-10-27 02:30:00', 'Europe/Paris', 'UTC'), CONVERT_TZ('2011-12-30 12:00:00', 'Pacific/Apia', 'UTC');
#> 2024-03-31 01:00:00 | 2024-10-27 00:30:00 | 2011-12-30 10:00:00
SELECT CONVERT_TZ('2024-01-01', 'Mars/Olympus', '+00:00'), CONVERT_TZ('2024-01-01', '+00:00', 'é'), CONVERT_TZ('2024-01-01', NULL, '+00:00');
#> NULL | NULL | NULL

CREATE TABLE stamps (at TIMESTAMP NULL);
INSERT INTO stamps VALUES ('2024-03-10 06:59:59'), ('2024-03-10 07:00:00'), ('2024-11-03 06:30:00');
#> 3 inserted
SET time_zone = 'Mars/Olympus';
#> ERROR 1298 (HY000): Unknown or incorrect time zone: 'Mars/Olympus'. Give a name such as 'Europe/Paris' or an offset such as '+02:00'
-- @quern
SET time_zone = 'america/new_york';
-- @quern
INSERT INTO stamps VALUES ('2024-07-01 12:00:00');
#> 1 inserted
-- @quern
INSERT INTO stamps VALUES ('2024-03-10 02:30:00');
#> ERROR 1292 (22007): Incorrect datetime value: '2024-03-10 02:30:00' for column 'at' at row 1
-- @quern
SELECT at, @@time_zone FROM stamps WHERE at > '2024-03-10 01:30:00' ORDER BY at;
#> 2024-03-10 01:59:59 | America/New_York
#> 2024-03-10 03:00:00 | America/New_York
#> 2024-07-01 12:00:00 | America/New_York
#> 2024-11-03 01:30:00 | America/New_York
-- @quern
SELECT FROM_UNIXTIME(1710054000), FROM_UNIXTIME(1710053999), UNIX_TIMESTAMP('2024-03-10 03:00:00'), NOW() = CONVERT_TZ(UTC_TIMESTAMP(), 'UTC', 'America/New_York');
#> 2024-03-10 03:00:00 | 2024-03-10 01:59:59 | 1710054000 | 1
-- A TIMESTAMP is an instant, also in the hour that occurs twice.
-- @quern
SELECT UNIX_TIMESTAMP(at) FROM stamps WHERE MONTH(at) = 11;
#> 1730615400
SET time_zone = '+00:00';
-- @quern
SELECT at FROM stamps ORDER BY at;
#> 2024-03-10 06:59:59
#> 2024-03-10 07:00:00
#> 2024-07-01 16:00:00
#> 2024-11-03 06:30:00
