-- A function of a joined column is computed once for each row of the table, but not for the empty row of no match.
CREATE TABLE pet (
  owner INT NOT NULL,
  name VARCHAR(10) COLLATE utf8mb4_general_ci NOT NULL,
  traits JSON NOT NULL,
  size ENUM('small', 'large') NOT NULL
);
INSERT INTO pet VALUES (0, 'Rex', '{"age": 3}', 'large'), (0, 'ada', '"shy"', 'small'), (1, 'Bo', '[1, 2]', 'small');
#> 3 inserted

-- @quern
SELECT COUNT(*) FROM numbers(1000)
JOIN (SELECT owner, MIN_BY(owner + 500, name) AS bound FROM pet GROUP BY owner) AS firsts
ON owner = number % 2 AND bound > number;
#> 500

-- @quern
SELECT first_name, last_size, COUNT(*) FROM numbers(1000)
JOIN (SELECT owner, MIN(name) AS first_name, MAX_BY(size, name) AS last_size FROM pet GROUP BY owner) AS firsts
ON owner = number % 2 GROUP BY first_name, last_size;
#> Bo | small | 500
#> ada | large | 500

-- @quern
SELECT COUNT(*) FROM numbers(1000) WHERE number % 4 < (SELECT LENGTH(MIN(name)) FROM pet WHERE owner = number % 2);
#> 750

-- @quern
SELECT COUNT(*) FROM numbers(1000) WHERE number < (SELECT MIN_BY(owner + 500, name) FROM pet WHERE owner = number % 2);
#> 500

-- @quern
SELECT JSON_TYPE(traits), JSON_LENGTH(traits), JSON_DEPTH(traits), traits ->> '$.age', JSON_UNQUOTE(traits),
  JSON_KEYS(traits), JSON_SET(traits, '$.a', 1), JSON_CONTAINS(traits, '1'), traits > CAST(2 AS JSON),
  LENGTH(JSON_PRETTY(traits)), size + 0, COUNT(*)
FROM numbers(1000) JOIN pet ON owner = number % 2 GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11;
#> ARRAY | 2 | 2 | NULL | [1, 2] | NULL | [1, 2] | 1 | 1 | 12 | 1 | 500
#> OBJECT | 1 | 2 | 3 | {"age": 3} | ["age"] | {"a": 1, "age": 3} | 0 | 1 | 14 | 2 | 500
#> STRING | 1 | 1 | NULL | shy | NULL | "shy" | 0 | 1 | 5 | 1 | 500

-- @quern
SELECT JSON_TYPE(traits), COUNT(*) FROM numbers(1000) LEFT JOIN pet ON owner = number % 3 GROUP BY 1;
#> ARRAY | 333
#> NULL | 333
#> OBJECT | 334
#> STRING | 334

-- The column has crossed a shuffle.
SET disabled_optimizations = 'broadcast_joins,join_ordering';

-- @quern
SELECT JSON_LENGTH(traits, CONCAT('$')) + JSON_DEPTH(traits) + b.number AS total, COUNT(*)
FROM numbers(20000) AS a JOIN pet ON owner = a.number % 2 JOIN numbers(1) AS b ON b.number = a.number DIV 20000 GROUP BY 1;
#> 2 | 10000
#> 3 | 10000
#> 4 | 10000
