CREATE TABLE visit (day DATE, moment DATETIME(6));
INSERT INTO visit VALUES
  ('1969-12-31', '1969-12-31 23:59:59.999999'), ('1969-12-01', '1969-12-31 23:59:59.000001'),
  ('1970-01-01', '1970-01-01 00:00:00'), ('1970-12-31', '1970-01-01 00:59:59'), ('1970-12-31', '1970-01-02 00:00:00'),
  (NULL, NULL);
#> 6 inserted

-- These formats tell all periods of some unit apart, so each group is formatted once.
SELECT DATE_FORMAT(day, '%Y') AS shown, COUNT(*) FROM visit GROUP BY shown;
#> 1969 | 2
#> 1970 | 3
#> NULL | 1
SELECT DATE_FORMAT(day, '%m/%Y') AS shown, COUNT(*) FROM visit GROUP BY shown;
#> 01/1970 | 1
#> 12/1969 | 2
#> 12/1970 | 2
#> NULL | 1
SELECT DATE_FORMAT(day, '%Y-%m-%d %H') AS shown, COUNT(*) FROM visit GROUP BY shown;
#> 1969-12-01 00 | 1
#> 1969-12-31 00 | 1
#> 1970-01-01 00 | 1
#> 1970-12-31 00 | 2
#> NULL | 1
SELECT DATE_FORMAT(moment, '%Y-%m-%d %H') AS shown, COUNT(*) FROM visit GROUP BY shown;
#> 1969-12-31 23 | 2
#> 1970-01-01 00 | 2
#> 1970-01-02 00 | 1
#> NULL | 1
SELECT DISTINCT DATE_FORMAT(moment, '%Y%m%d%H%i%s') FROM visit;
#> 19691231235959
#> 19700101000000
#> 19700101005959
#> 19700102000000
#> NULL

-- @find period
EXPLAIN SELECT DATE_FORMAT(day, '%m/%Y') AS shown, COUNT(*) FROM visit GROUP BY shown;
#> found: period

-- These show several periods alike.
SELECT DATE_FORMAT(day, '%m') AS shown, COUNT(*) FROM visit GROUP BY shown;
#> 01 | 1
#> 12 | 4
#> NULL | 1
SELECT DATE_FORMAT(moment, '%Y-%m %H') AS shown, COUNT(*) FROM visit GROUP BY shown;
#> 1969-12 23 | 2
#> 1970-01 00 | 3
#> NULL | 1
SELECT DATE_FORMAT(day, '%%Y') AS shown, COUNT(*) FROM visit GROUP BY shown;
#> %Y | 5
#> NULL | 1

-- A weekday, a month and an hour come round again.
SELECT DAYNAME(later) AS shown, COUNT(*) FROM (SELECT day + INTERVAL DAY(moment) DAY AS later FROM visit) moved GROUP BY shown;
#> Friday | 2
#> NULL | 1
#> Saturday | 2
#> Thursday | 1
SELECT MONTHNAME(day - INTERVAL 1 MONTH) AS shown, DATE_FORMAT(moment, '%H:00') AS hour_shown, COUNT(*) FROM visit GROUP BY shown, hour_shown;
#> December | 00:00 | 1
#> NULL | NULL | 1
#> November | 00:00 | 2
#> November | 23:00 | 2
SELECT LAST_DAY(moment + INTERVAL 31 DAY) AS due, day - INTERVAL -14 MONTH AS later, COUNT(*) FROM visit GROUP BY due, later;
#> 1970-01-31 | 1971-02-01 | 1
#> 1970-01-31 | 1971-02-28 | 1
#> 1970-02-28 | 1971-03-01 | 1
#> 1970-02-28 | 1972-02-29 | 2
#> NULL | NULL | 1
SELECT day - INTERVAL 1970 YEAR IS NULL AS is_before, COUNT(*) FROM visit GROUP BY is_before;
#> 0 | 3
#> 1 | 3
