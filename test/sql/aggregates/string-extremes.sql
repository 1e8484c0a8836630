-- Without GROUP BY, each column's MIN and MAX are found from its codes, whatever else is computed beside them.
CREATE TABLE words (n INT NOT NULL, word VARCHAR(20), other VARCHAR(20) NOT NULL);
INSERT INTO words VALUES (1, 'pear', 'x'), (2, NULL, ''), (3, 'apple', 'z');
#> 3 inserted
INSERT INTO words VALUES (4, NULL, 'y');
#> 1 inserted

SELECT MIN(word), MAX(other), SUM(n), MAX(word), MIN(other), COUNT(word), COUNT(*) FROM words WHERE n % 5 > 0;
#> apple | z | 10 | pear | '' | 2 | 4

SELECT MIN(word), MAX(other), COUNT(*) FROM words WHERE n % 2 = 0;
#> NULL | y | 2

SELECT MIN(word), MAX(other), COUNT(*) FROM words WHERE n % 5 = 0;
#> NULL | NULL | 0
