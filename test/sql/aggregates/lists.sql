CREATE TABLE pay (id INT NOT NULL, team VARCHAR(10), amount INT, rate DECIMAL(6,2), day DATE);
INSERT INTO pay VALUES
  (1, 'a', 10, 1.50, '2024-01-30'), (2, 'a', 20, 2.25, '2024-01-31'), (3, 'a', 20, NULL, '2024-02-29'),
  (4, 'a', 45, 4.00, '2024-03-01'), (5, 'b', NULL, 0.10, NULL), (6, 'b', 5, 0.20, '2024-01-01'),
  (7, 'b', 7, 0.20, '2024-01-03'), (8, NULL, 1, 9.99, '2024-01-01');
#> 8 inserted

SELECT team, GROUP_CONCAT(amount ORDER BY id DESC), GROUP_CONCAT(id, ':', rate ORDER BY rate, id SEPARATOR ' | '), COUNT(*)
FROM pay GROUP BY team;
#> NULL | 1 | 8:9.99 | 1
#> a | 45,20,20,10 | '1:1.50 | 2:2.25 | 4:4.00' | 4
#> b | 7,5 | '5:0.10 | 6:0.20 | 7:0.20' | 3

SELECT GROUP_CONCAT(DISTINCT amount), GROUP_CONCAT(DISTINCT team ORDER BY team DESC SEPARATOR ''), COUNT(DISTINCT team) FROM pay;
#> 1,5,7,10,20,45 | ba | 2

-- DISTINCT compares the values, not the text that they make together.
SELECT GROUP_CONCAT(DISTINCT a, b ORDER BY a) FROM (SELECT 1 AS a, 11 AS b UNION ALL SELECT 11, 1 UNION ALL SELECT 1, 11) AS pairs;
#> 111,111

SELECT GROUP_CONCAT(amount), GROUP_CONCAT(''), GROUP_CONCAT(NULL) FROM pay WHERE id = 5;
#> NULL | '' | NULL

SELECT GROUP_CONCAT(id), JSON_ARRAYAGG(id), JSON_OBJECTAGG(id, id), COUNT(*) FROM pay WHERE id > 100;
#> NULL | NULL | NULL | 0

SELECT id, (SELECT GROUP_CONCAT(other.id ORDER BY other.id) FROM pay AS other WHERE other.amount < pay.amount) FROM pay;
#> 1 | 6,7,8
#> 2 | 1,6,7,8
#> 3 | 1,6,7,8
#> 4 | 1,2,3,6,7,8
#> 5 | NULL
#> 6 | 8
#> 7 | 6,8
#> 8 | NULL

CREATE TABLE words (word VARCHAR(10) COLLATE utf8mb4_general_ci);
INSERT INTO words VALUES ('b'), ('A'), ('C'), ('a');
#> 4 inserted
SELECT UPPER(GROUP_CONCAT(DISTINCT word ORDER BY word)) FROM words;
#> A,B,C

-- @differs MariaDB prints JSON without spaces
SELECT team, JSON_ARRAYAGG(rate ORDER BY id), JSON_OBJECTAGG(10 - id, day) FROM pay GROUP BY team;
#> NULL | [9.99] | {"2": "2024-01-01"}
#> a | [1.50, 2.25, null, 4.00] | {"6": "2024-03-01", "7": "2024-02-29", "8": "2024-01-31", "9": "2024-01-30"}
#> b | [0.10, 0.20, 0.20] | {"3": "2024-01-03", "4": "2024-01-01", "5": null}

-- @differs MariaDB's JSON_OBJECTAGG takes no ORDER BY
SELECT JSON_OBJECTAGG(team, JSON_ARRAY(id, team) ORDER BY id) FROM pay WHERE team IS NOT NULL;
#> {"a": [4, "a"], "b": [7, "b"]}

-- @differs MariaDB skips a NULL key
SELECT JSON_OBJECTAGG(team, id) FROM pay;
#> ERROR 3158 (22032): JSON documents may not contain NULL member names.

-- @differs MariaDB has neither over a window
SELECT id, JSON_ARRAYAGG(amount) OVER w, GROUP_CONCAT(amount) OVER w FROM pay WINDOW w AS (PARTITION BY team ORDER BY id ROWS 1 PRECEDING);
#> 1 | [10] | 10
#> 2 | [10, 20] | 10,20
#> 3 | [20, 20] | 20,20
#> 4 | [20, 45] | 20,45
#> 5 | [null] | NULL
#> 6 | [null, 5] | 5
#> 7 | [5, 7] | 5,7
#> 8 | [1] | 1

-- @quern
SELECT LENGTH(GROUP_CONCAT(number ORDER BY number DESC)), LENGTH(GROUP_CONCAT(number % 10 ORDER BY number)) FROM numbers(50000);
#> 288889 | 99999

SET group_concat_max_len = 14;
-- @differs MariaDB cuts the list
SELECT GROUP_CONCAT(id) FROM pay;
#> ERROR 1260 (HY000): A group's list is longer than 14 bytes, the limit of group_concat_max_len
