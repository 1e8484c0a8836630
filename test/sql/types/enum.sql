CREATE TABLE shirts (id INT, size ENUM('small', 'medium', 'large ', 'it''s', '1') COLLATE utf8mb4_general_ci);

-- A number counts members. So do digits that are no member's text.
INSERT INTO shirts VALUES (1, 'large'), (2, 'SMALL '), (3, 2), (4, NULL), (5, '4'), (6, '1'), (7, 1);
#> 7 inserted

SELECT id, size, size + 0, CAST(size AS UNSIGNED), CONCAT(size, '!') FROM shirts ORDER BY size, id;
#> 4 | NULL | NULL | NULL | NULL
#> 2 | small | 1 | 1 | small!
#> 7 | small | 1 | 1 | small!
#> 3 | medium | 2 | 2 | medium!
#> 1 | large | 3 | 3 | large!
#> 5 | it's | 4 | 4 | it's!
#> 6 | 1 | 5 | 5 | 1!

SELECT id FROM shirts ORDER BY CAST(size AS CHAR), id;
#> 4
#> 6
#> 5
#> 1
#> 3
#> 2
#> 7

SELECT id, size = 'Large', size > 'm', size = 2, size < 3, size IN ('small', 'none') FROM shirts ORDER BY id;
#> 1 | 1 | 0 | 0 | 0 | 0
#> 2 | 0 | 1 | 0 | 1 | 1
#> 3 | 0 | 1 | 1 | 1 | 0
#> 4 | NULL | NULL | NULL | NULL | NULL
#> 5 | 0 | 0 | 0 | 0 | 0
#> 6 | 0 | 0 | 0 | 0 | 0
#> 7 | 0 | 1 | 0 | 1 | 1

SELECT size, COUNT(*) FROM shirts GROUP BY size ORDER BY size DESC;
#> 1 | 1
#> it's | 1
#> large | 1
#> medium | 1
#> small | 2
#> NULL | 1

SELECT MIN(size), MAX(size), SUM(size), COUNT(DISTINCT size) FROM shirts;
#> 1 | small | 16 | 5

SELECT id FROM shirts ORDER BY COALESCE(size, 'none'), id;
#> 6
#> 5
#> 1
#> 3
#> 4
#> 2
#> 7

INSERT INTO shirts VALUES (8, 'huge');
#> ERROR 1265 (01000): Data truncated: 'huge' is not a member of the ENUM for column 'size' at row 1

INSERT INTO shirts VALUES (8, 6);
#> ERROR 1265 (01000): Data truncated: '6' is not a member of the ENUM for column 'size' at row 1

INSERT INTO shirts VALUES (8, 0);
#> ERROR 1265 (01000): Data truncated: '0' is not a member of the ENUM for column 'size' at row 1

CREATE TABLE stock (size ENUM('large', 'medium', 'small') NOT NULL DEFAULT 'medium', id INT);

INSERT INTO stock SELECT size, id FROM shirts WHERE id < 3;
#> 2 inserted

INSERT INTO stock (id) VALUES (3);
#> 1 inserted

SELECT size, size + 0 FROM stock ORDER BY size LIMIT 2;
#> large | 1
#> medium | 2

CREATE TABLE twice (size ENUM('a', 'A') COLLATE utf8mb4_general_ci);
#> ERROR 1291 (HY000): Column 'size' has duplicated value 'A' in ENUM

CREATE TABLE missing (size ENUM('a') DEFAULT 'b');
#> ERROR 1067 (42000): Invalid default value for 'size'

-- Without a DEFAULT, a column that is NOT NULL takes its first member.
CREATE TABLE implied (n INT, size ENUM('small', 'large') NOT NULL);
INSERT INTO implied (n) VALUES (1);
#> 1 inserted
INSERT INTO implied VALUES (2, DEFAULT);
#> 1 inserted
SELECT * FROM implied;
#> 1 | small
#> 2 | small
