-- The format decides between a date and a datetime, and whether there is a fraction.
SELECT STR_TO_DATE('01,5,2013', '%d,%m,%Y'), STR_TO_DATE('20130501 9:05', '%Y%m%d %k:%i'), STR_TO_DATE('2013-05-01 09:05:07.25', '%Y-%m-%d %T.%f');
#> 2013-05-01 | 2013-05-01 09:05:00 | 2013-05-01 09:05:07.250000
SELECT STR_TO_DATE('May 1, 2013', '%M %e, %Y'), STR_TO_DATE('wed 1st MAY 13', '%a %D %b %y'), STR_TO_DATE('1 Sept 2013', '%e %M %Y'), STR_TO_DATE('1 Ju 2013', '%e %M %Y'), STR_TO_DATE('1 June 2013', '%e %b %Y');
#> 2013-05-01 | 2013-05-01 | 2013-09-01 | NULL | NULL
SELECT STR_TO_DATE('69-1-2', '%Y-%c-%e'), STR_TO_DATE('70-1-2', '%y-%c-%e'), STR_TO_DATE('5-1-2', '%Y-%c-%e'), STR_TO_DATE('069-1-2', '%Y-%c-%e'), STR_TO_DATE(20130501, '%Y%m%d');
#> 2069-01-02 | 1970-01-02 | 2005-01-02 | 0069-01-02 | 2013-05-01
SELECT STR_TO_DATE('2013-05-01 12:00:01 AM', '%Y-%m-%d %r'), STR_TO_DATE('2013-05-01 12pm', '%Y-%m-%d %l%p'), STR_TO_DATE('2013-05-01 1 PM', '%Y-%m-%d %h %p'), STR_TO_DATE('2013-05-01 13 PM', '%Y-%m-%d %h %p'), STR_TO_DATE('2013-05-01 1 PM', '%Y-%m-%d %H %p');
#> 2013-05-01 00:00:01 | 2013-05-01 12:00:00 | 2013-05-01 13:00:00 | NULL | NULL

-- Space is skipped, and the text may end before the format or go on after it.
SELECT STR_TO_DATE('  2013 - 05 -01', '%Y-%m-%d'), STR_TO_DATE('2013-05-01', '%Y-%m-%d %H:%i'), STR_TO_DATE('2013-05-01 and more', '%Y-%m-%d'), STR_TO_DATE('é2013年5月1', 'é%Y年%m月%d');
#> 2013-05-01 | 2013-05-01 00:00:00 | 2013-05-01 | 2013-05-01
SELECT STR_TO_DATE('abc2013--.05x77/01', '%@%Y%.%mx%#/%d');
#> 2013-05-01

SELECT STR_TO_DATE('2024 60', '%Y %j'), STR_TO_DATE('2023 366', '%Y %j'), STR_TO_DATE('200442 Monday', '%X%V %W'), STR_TO_DATE('2020 53 0', '%x %v %w'), STR_TO_DATE('2021 00 Fri', '%Y %U %a');
#> 2024-02-29 | 2024-01-01 | 2004-10-18 | 2021-01-03 | 2021-01-01
SELECT STR_TO_DATE('2020 10 1', '%Y %v %w'), STR_TO_DATE('2020 10 1', '%X %v %w'), STR_TO_DATE('2020 10 1', '%x %u %w'), STR_TO_DATE('2020 54 1', '%Y %u %w'), STR_TO_DATE('2020 0 1', '%x %v %w'), STR_TO_DATE('2020 1 7', '%x %v %w');
#> NULL | NULL | NULL | NULL | NULL | NULL

-- @differs It gives a day that the month lacks
SELECT STR_TO_DATE('2023-02-29', '%Y-%m-%d');
#> NULL
SELECT STR_TO_DATE('2023-13-01', '%Y-%m-%d'), STR_TO_DATE('2023/01/01', '%Y-%m-%d'), STR_TO_DATE('2023-01-01 24', '%Y-%m-%d %H'), STR_TO_DATE('2023-01-01 x', '%Y-%m-%d %q'), STR_TO_DATE('9999 366', '%Y %j'), STR_TO_DATE(NULL, '%Y'), STR_TO_DATE('2023', NULL);
#> NULL | NULL | NULL | NULL | NULL | NULL | NULL
-- @differs It gives dates with zero parts
SELECT STR_TO_DATE('2023-05', '%Y-%m'), STR_TO_DATE('05-01', '%m-%d'), STR_TO_DATE('', '%Y-%m-%d'), STR_TO_DATE('2023', '');
#> NULL | NULL | NULL | NULL
SELECT STR_TO_DATE('09:30', '%H:%i');
#> 09:30:00

CREATE TABLE t (written TEXT, layout TEXT);
INSERT INTO t VALUES ('31/12/1969', '%d/%m/%Y'), ('2024-02-29 23:59', '%Y-%m-%d %H:%i'), ('junk', '%Y-%m-%d'), (NULL, '%Y');
#> 4 inserted
SELECT written, STR_TO_DATE(written, layout), STR_TO_DATE(written, '%d/%m/%Y') FROM t;
#> 2024-02-29 23:59 | 2024-02-29 23:59:00.000000 | NULL
#> 31/12/1969 | 1969-12-31 00:00:00.000000 | 1969-12-31
#> NULL | NULL | NULL
#> junk | NULL | NULL

-- It inverts DATE_FORMAT, in each way of numbering weeks.
CREATE TABLE days (day DATE NOT NULL);
INSERT INTO days SELECT DATE '1960-01-01' + INTERVAL number DAY FROM numbers(11000);
#> 11000 inserted
SELECT SUM(STR_TO_DATE(DATE_FORMAT(day, '%X %V %W'), '%X %V %W') = day), SUM(STR_TO_DATE(DATE_FORMAT(day, '%x %v %a'), '%x %v %a') = day), SUM(STR_TO_DATE(DATE_FORMAT(day, '%Y %U %w'), '%Y %U %w') = day), SUM(STR_TO_DATE(DATE_FORMAT(day, '%Y %u %w'), '%Y %u %w') = day), SUM(STR_TO_DATE(DATE_FORMAT(day, '%D %M %Y'), '%D %M %Y') = day) FROM days;
#> 11000 | 11000 | 11000 | 11000 | 11000

-- A write stores no NULL for text that doesn't fit.
CREATE TABLE parsed (day DATE);
INSERT INTO parsed VALUES (STR_TO_DATE('1/5/2013 ', '%d/%m/%Y')), (STR_TO_DATE(NULL, '%d/%m/%Y'));
#> 2 inserted
INSERT INTO parsed VALUES (STR_TO_DATE('1/5/2013 and more', '%d/%m/%Y'));
#> ERROR 1292 (22007): Incorrect datetime value: '1/5/2013 and more' for function str_to_date
-- @differs Its error is 1411
INSERT INTO parsed SELECT STR_TO_DATE(written, '%d/%m/%Y') FROM t WHERE written = 'junk';
#> ERROR 1292 (22007): Incorrect datetime value: 'junk' for function str_to_date for column 'day'
SELECT day FROM parsed;
#> 2013-05-01
#> NULL
