CREATE TABLE words (
  id INT,
  general VARCHAR(20) COLLATE utf8mb4_general_ci,
  uca VARCHAR(20) CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci,
  padded VARCHAR(20) COLLATE utf8mb4_bin,
  plain VARCHAR(20)
);

INSERT INTO words (id, general, uca, padded, plain) VALUES
  (1, 'a', 'a', 'a', 'a'), (2, 'A ', 'A ', 'a ', 'A'), (3, 'á', 'á', 'á', 'á'), (4, 'a\t', 'a\t', 'a\t', 'a\t'),
  (5, 'Straße', 'Straße', 'B', 'B'), (6, 'strasse', 'strasse', 'b', 'b'), (7, '', '', ' ', ''), (8, NULL, NULL, NULL, NULL),
  (9, 'a b', 'a b', 'a b', 'a b'), (10, 'a  \t', 'a  \t', 'a  \t', 'x');
#> 10 inserted

SELECT id, general = 'A', uca = 'STRASSE', general = 'strase', padded = 'a', plain = 'a', general <=> 'Á' FROM words ORDER BY id;
#> 1 | 1 | 0 | 0 | 1 | 1 | 1
#> 2 | 1 | 0 | 0 | 1 | 0 | 1
#> 3 | 1 | 0 | 0 | 0 | 0 | 1
#> 4 | 0 | 0 | 0 | 0 | 0 | 0
#> 5 | 0 | 1 | 1 | 0 | 0 | 0
#> 6 | 0 | 1 | 0 | 0 | 0 | 0
#> 7 | 0 | 0 | 0 | 0 | 0 | 0
#> 8 | NULL | NULL | NULL | NULL | NULL | 0
#> 9 | 0 | 0 | 0 | 0 | 0 | 0
#> 10 | 0 | 0 | 0 | 0 | 0 | 0

-- Spaces pad the shorter text, so a tab after 'a' sorts before nothing after it.
SELECT id, general < 'a', uca >= 'a', padded < 'a', padded > '', STRCMP(general, 'A') FROM words ORDER BY id;
#> 1 | 0 | 1 | 0 | 1 | 0
#> 2 | 0 | 1 | 0 | 1 | 0
#> 3 | 0 | 1 | 0 | 1 | 0
#> 4 | 1 | 0 | 1 | 1 | -1
#> 5 | 0 | 1 | 1 | 1 | 1
#> 6 | 0 | 1 | 0 | 1 | 1
#> 7 | 1 | 0 | 1 | 0 | -1
#> 8 | NULL | NULL | NULL | NULL | NULL
#> 9 | 0 | 1 | 0 | 1 | 1
#> 10 | 1 | 0 | 1 | 1 | -1

SELECT id FROM words WHERE general IN ('x', 'y', 'z', 'w', 'v', 'STRASSE', 'Ä') ORDER BY id;
#> 1
#> 2
#> 3
#> 6

SELECT id, uca NOT IN ('A', NULL), uca BETWEEN 'A' AND 'B', CASE uca WHEN 'A' THEN 1 ELSE 0 END, NULLIF(id, FIELD(uca, 'x', 'A')) FROM words ORDER BY id;
#> 1 | 0 | 1 | 1 | 1
#> 2 | 0 | 1 | 1 | NULL
#> 3 | 0 | 1 | 1 | 3
#> 4 | NULL | 0 | 0 | 4
#> 5 | NULL | 0 | 0 | 5
#> 6 | NULL | 0 | 0 | 6
#> 7 | NULL | 0 | 0 | 7
#> 8 | NULL | NULL | 0 | 8
#> 9 | NULL | 1 | 0 | 9
#> 10 | NULL | 0 | 0 | 10

-- The segment's bounds are those of its bytes, and must not rule these out.
SELECT COUNT(*) FROM words WHERE general = 'STRASSE' OR general > 'ÿ';
#> 1

SELECT id, general LIKE 'A', general LIKE 'A%', uca LIKE 'STRA_E', uca LIKE '%SS%', padded LIKE 'a', 'á' LIKE uca FROM words ORDER BY id;
#> 1 | 1 | 1 | 0 | 0 | 1 | 1
#> 2 | 0 | 1 | 0 | 0 | 0 | 0
#> 3 | 1 | 1 | 0 | 0 | 0 | 1
#> 4 | 0 | 1 | 0 | 0 | 0 | 0
#> 5 | 0 | 0 | 1 | 0 | 0 | 0
#> 6 | 0 | 0 | 0 | 1 | 0 | 0
#> 7 | 0 | 0 | 0 | 0 | 0 | 0
#> 8 | NULL | NULL | NULL | NULL | NULL | NULL
#> 9 | 0 | 1 | 0 | 0 | 0 | 0
#> 10 | 0 | 1 | 0 | 0 | 0 | 0

-- A full-width percent sign equals the plain one, but is no wildcard.
SELECT '5%' LIKE '5％' COLLATE utf8mb4_unicode_ci, '50' LIKE '5％' COLLATE utf8mb4_unicode_ci, 'É_' LIKE 'e|_' COLLATE utf8mb4_general_ci ESCAPE '|', 'Éx' LIKE 'e|_' COLLATE utf8mb4_general_ci ESCAPE '|';
#> 1 | 0 | 1 | 0

SELECT id, LOCATE('RA', general), INSTR(uca, 'B'), FIND_IN_SET(general, 'x,STRASSE,A B'), general REGEXP '^s', plain REGEXP '^b', REPLACE(general, 's', '-') FROM words WHERE id IN (5, 6, 9) ORDER BY id;
#> 5 | 3 | 0 | 0 | 1 | 0 | Straße
#> 6 | 3 | 0 | 2 | 1 | 1 | -tra--e
#> 9 | 0 | 3 | 3 | 0 | 0 | a b

SELECT LEAST(general, 'B'), GREATEST(uca, 'B') FROM words WHERE id IN (1, 5, 8) ORDER BY id;
#> a | B
#> B | Straße
#> NULL | NULL

-- Functions pass the collation on.
SELECT CONCAT(general, 1) = 'A1', LEFT(uca, 1) = 'A', IF(id, general, 'x') = 'A', COALESCE(uca, 'x') = 'A', BINARY general = 'A' FROM words WHERE id = 1;
#> 1 | 1 | 1 | 1 | 0

-- A binary collation wins over another column's, and COLLATE wins over all.
SELECT general = padded, general = plain, general = LOWER(plain), general COLLATE utf8mb4_unicode_ci = uca, plain COLLATE utf8mb4_general_ci = 'a' FROM words WHERE id = 2;
#> 0 | 0 | 0 | 1 | 1

SELECT general = uca FROM words;
#> ERROR 1267 (HY000): Illegal mix of collations (utf8mb4_general_ci,IMPLICIT) and (utf8mb4_unicode_ci,IMPLICIT) for a comparison

SELECT CONCAT(general, uca) = 'a' FROM words;
#> ERROR 1267 (HY000): Illegal mix of collations (utf8mb4_bin,NONE) for a comparison

SELECT 'a' COLLATE utf8mb4_bin = 'a' COLLATE utf8mb4_general_ci;
#> ERROR 1267 (HY000): Illegal mix of collations (utf8mb4_bin,EXPLICIT) and (utf8mb4_general_ci,EXPLICIT) for one operation

SELECT COLLATION(general), COLLATION(UPPER(uca)), COLLATION(id), CHARSET(general), COERCIBILITY(general), COERCIBILITY('a'), COERCIBILITY(plain COLLATE utf8mb4_bin), COERCIBILITY(CONCAT(general, uca)) FROM words WHERE id = 1;
#> utf8mb4_general_ci | utf8mb4_unicode_ci | binary | utf8mb4 | 2 | 4 | 0 | 1

-- The older collations take all emoji for one character, and differ on some letters.
SELECT '🍣' = '🍺' COLLATE utf8mb4_general_ci, '🍣' = '🍺' COLLATE utf8mb4_unicode_ci, '🍣' = '🍺' COLLATE utf8mb4_unicode_520_ci, 'ł' = 'L' COLLATE utf8mb4_unicode_ci, 'ł' = 'L' COLLATE utf8mb4_unicode_520_ci, 'й' = 'И' COLLATE utf8mb4_general_ci;
#> 1 | 1 | 0 | 0 | 1 | 0

-- @differs MariaDB lacks the 0900 collations
SELECT 'É' = 'e' COLLATE utf8mb4_0900_ai_ci, 'a ' = 'a' COLLATE utf8mb4_0900_ai_ci, 'ß' = 'ss' COLLATE utf8mb4_0900_ai_ci, 'É' = 'é' COLLATE utf8mb4_0900_as_ci, 'é' = 'e' COLLATE utf8mb4_0900_as_ci, 'a' < 'A' COLLATE utf8mb4_0900_as_cs, 'A' < 'b' COLLATE utf8mb4_0900_as_cs;
#> 1 | 0 | 1 | 1 | 0 | 1 | 1

SELECT 'a' COLLATE nonsense;
#> ERROR 1273 (HY000): Unknown collation: 'nonsense'

SELECT _binary 'a' COLLATE utf8mb4_bin;
#> ERROR 1253 (42000): COLLATION 'utf8mb4_bin' is not valid for CHARACTER SET 'binary'

-- @quern
SELECT 'a' COLLATE utf8mb4_swedish_ci;
#> ERROR 1235 (42000): Quern does not support the collation 'utf8mb4_swedish_ci': it has utf8mb4_0900_bin, utf8mb4_0900_ai_ci, utf8mb4_0900_as_ci, utf8mb4_0900_as_cs, utf8mb4_bin, utf8mb4_general_ci, utf8mb4_unicode_ci, utf8mb4_unicode_520_ci

SET NAMES utf8mb4 COLLATE utf8mb4_general_ci;

SELECT 'a' = 'A', CONCAT('a', id) = 'A1', plain = 'A', UPPER(plain) = 'a', CAST(plain AS CHAR) = 'A' FROM words WHERE id = 1;
#> 1 | 1 | 0 | 0 | 1

-- One character may have many weights.
SELECT REPEAT('ß', 99) COLLATE utf8mb4_unicode_ci = REPEAT('ss', 99);
#> 1

-- Bytes that are not UTF-8 equal no character that has the same low bits.
-- @quern
SELECT 'a' COLLATE utf8mb4_general_ci IN (X'C761', X'C1A1', X'E081A1', X'F08081A1'), 'a' COLLATE utf8mb4_general_ci = X'C7A1';
#> 0 | 1
