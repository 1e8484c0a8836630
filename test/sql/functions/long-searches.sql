-- Every place nearly matches, so comparing the needle at each would take hours.
-- @differs MariaDB takes those hours
SELECT LOCATE(needle, text), INSTR(CONCAT(text, needle), needle), LENGTH(REPLACE(CONCAT(needle, text, needle), needle, '')),
  LENGTH(SUBSTRING_INDEX(BINARY CONCAT('x', needle, text), needle, -1)),
  text LIKE CONCAT('%', REPEAT('a', 500000), 'b', REPEAT('a', 500000), '%') AS found
FROM (
  SELECT REPEAT('a', 3000000 + number) AS text, CONCAT(REPEAT('a', 500000 + number), 'b', REPEAT('a', 500000)) AS needle
  FROM numbers(1)
) t;
#> 0 | 3000001 | 3000000 | 3000000 | 0

CREATE TABLE t (id INT, text TEXT COLLATE utf8mb4_bin, needle TEXT COLLATE utf8mb4_bin);

INSERT INTO t VALUES
  (1, REPEAT('é', 65), REPEAT('é', 65)),
  (2, REPEAT('é', 64), REPEAT('é', 65)),
  (3, CONCAT('x', REPEAT('é', 140), 'yz'), REPEAT('é', 65)),
  (4, CONCAT('xy', REPEAT('é', 65)), REPEAT('é', 65)),
  (5, CONCAT(REPEAT('é', 64), 'x', REPEAT('é', 64)), REPEAT('é', 65)),
  (6, '', REPEAT('é', 65));
#> 6 inserted

SELECT id, LOCATE(needle, text), LOCATE(needle, text, 3), CHAR_LENGTH(REPLACE(text, needle, '-')),
  LENGTH(SUBSTRING_INDEX(text, needle, 2)), LENGTH(SUBSTRING_INDEX(BINARY text, BINARY needle, -1)),
  LENGTH(SUBSTRING_INDEX(BINARY text, BINARY needle, -2)), text LIKE CONCAT('%', REPEAT('é', 65), '%'),
  text LIKE CONCAT('%', REPEAT('é', 64), '_é%')
FROM t;
#> 1 | 1 | 0 | 1 | 130 | 0 | 130 | 1 | 0
#> 2 | 0 | 0 | 64 | 128 | 128 | 128 | 0 | 0
#> 3 | 2 | 3 | 15 | 131 | 2 | 132 | 1 | 1
#> 4 | 3 | 3 | 3 | 132 | 0 | 132 | 1 | 0
#> 5 | 0 | 0 | 129 | 257 | 257 | 257 | 0 | 1
#> 6 | 0 | 0 | 0 | 0 | 0 | 0 | 0 | 0

SELECT id FROM t WHERE text LIKE CONCAT('%', REPEAT('é', 65), '%z%');
#> 3
