CREATE TABLE laps (id INT, whole TIME, fine TIME(3));

INSERT INTO laps VALUES (1, '838:59:59', '-00:00:00.5'), (2, '-1 02:03:04', '12:00:00.0004'), (3, 120000, 1.2345), (4, NULL, NULL), (5, '9:30', '09:30:00');
#> 5 inserted

SELECT id, whole, fine, whole + 0, fine + 0, CONCAT(fine) FROM laps ORDER BY whole;
#> 4 | NULL | NULL | NULL | NULL | NULL
#> 2 | -26:03:04 | 12:00:00.000 | -260304 | 120000.000 | 12:00:00.000
#> 5 | 09:30:00 | 09:30:00.000 | 93000 | 93000.000 | 09:30:00.000
#> 3 | 12:00:00 | 00:00:01.235 | 120000 | 1.235 | 00:00:01.235
#> 1 | 838:59:59 | -00:00:00.500 | 8385959 | -0.500 | -00:00:00.500

SELECT id, whole = fine, whole > '10:00', fine < TIME '00:00:01.3', whole = 93000, whole IN ('12:00:00', '9:30:00') FROM laps ORDER BY id;
#> 1 | 0 | 1 | 1 | 0 | 0
#> 2 | 0 | 0 | 0 | 0 | 0
#> 3 | 0 | 1 | 1 | 0 | 1
#> 4 | NULL | NULL | NULL | NULL | NULL
#> 5 | 1 | 0 | 0 | 1 | 1

SELECT MIN(whole), MAX(fine), COUNT(DISTINCT fine) FROM laps;
#> -26:03:04 | 12:00:00.000 | 4

SELECT COALESCE(whole, fine), GREATEST(whole, fine), IFNULL(whole, 'none') FROM laps ORDER BY id;
#> 838:59:59.000 | 838:59:59.000 | 838:59:59
#> -26:03:04.000 | 12:00:00.000 | -26:03:04
#> 12:00:00.000 | 12:00:00.000 | 12:00:00
#> NULL | NULL | none
#> 09:30:00.000 | 09:30:00.000 | 09:30:00

SELECT a.id, b.id FROM laps AS a JOIN laps AS b ON a.whole = b.fine ORDER BY 1;
#> 3 | 2
#> 5 | 5

-- Beside a datetime, a time is on the current date.
SELECT whole > TIMESTAMP '2001-01-01 00:00:00', DATE(COALESCE(whole, NOW())) = CURDATE(), CAST(whole AS DATE) = CURDATE() FROM laps WHERE id = 5;
#> 1 | 1 | 1

INSERT INTO laps (whole) VALUES ('839:00:00');
#> ERROR 1292 (22007): Incorrect time value: '839:00:00' for column 'whole' at row 1

INSERT INTO laps (whole) VALUES ('12:60:00');
#> ERROR 1292 (22007): Incorrect time value: '12:60:00' for column 'whole' at row 1

-- @differs MariaDB has another number for this error
SELECT TIME 'noon';
#> ERROR 1292 (22007): Incorrect time value: 'noon'
