CREATE TABLE sales (id INT NOT NULL, item INT, code VARCHAR(20), amount INT NOT NULL);
CREATE TABLE items (item INT, code VARCHAR(20), kind INT NOT NULL);
CREATE TABLE digits (n INT NOT NULL);
INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
#> 10 inserted
INSERT INTO items SELECT a.n * 10 + b.n, CONCAT('code ', a.n * 10 + b.n), b.n FROM digits AS a, digits AS b;
#> 100 inserted
INSERT INTO sales SELECT n * 100 + item, NULLIF(item, 50), code, n * item % 7 FROM digits, items;
#> 1000 inserted
INSERT INTO items VALUES (NULL, NULL, 3), (1000, 'unsold', 3);
#> 2 inserted

-- @find runtime filters
EXPLAIN SELECT SUM(amount) FROM sales JOIN items USING (item) WHERE kind = 3;
#> found: runtime filters
SELECT SUM(amount) FROM sales JOIN items USING (item) WHERE kind = 3;
#> 257
SELECT SUM(amount) FROM sales JOIN items USING (code) WHERE kind = 3;
#> 257
SELECT SUM(amount) FROM sales JOIN items ON sales.item = items.item + 1 WHERE kind = 3;
#> 224

-- A filter passes the keys of an aggregate, each branch of a union, and the partition keys of a window.
SELECT SUM(n) FROM (SELECT item, COUNT(*) AS n FROM sales GROUP BY item) AS d JOIN items USING (item) WHERE kind = 3;
#> 100
SELECT COUNT(*) FROM (SELECT item FROM sales UNION ALL SELECT id FROM sales) AS d JOIN items USING (item) WHERE kind = 3;
#> 110
SELECT SUM(n) FROM (SELECT item, RANK() OVER (PARTITION BY item ORDER BY id) AS n FROM sales) AS d JOIN items USING (item) WHERE kind = 3;
#> 550

-- Rows that don't match still count towards a rank, a limit, and another reader of the same rows.
SELECT SUM(n) FROM (SELECT item, RANK() OVER (ORDER BY id) AS n FROM sales) AS d JOIN items USING (item) WHERE kind = 3;
#> 49900
SELECT COUNT(*) FROM (SELECT item FROM sales ORDER BY id LIMIT 250) AS d JOIN items USING (item) WHERE kind = 3;
#> 25
WITH totals AS (SELECT item, SUM(amount) AS total FROM sales GROUP BY item)
SELECT SUM(total), (SELECT SUM(total) FROM totals) FROM totals JOIN items USING (item) WHERE kind = 3;
#> 257 | 2376

-- These joins keep rows that have no match, or match NULLs.
SELECT COUNT(*), COUNT(kind) FROM sales LEFT JOIN items ON sales.item = items.item AND kind = 3;
#> 1000 | 100
SELECT COUNT(*) FROM sales WHERE NOT EXISTS (SELECT * FROM items WHERE items.item = sales.item AND kind = 3);
#> 900
SELECT COUNT(*) FROM sales JOIN items ON sales.item <=> items.item WHERE kind = 3;
#> 110
SELECT COUNT(*), COUNT(id) FROM items LEFT JOIN sales ON sales.item = items.item WHERE kind = 3;
#> 102 | 100

-- Dropping a row of the padded side would make this key 3.
SELECT COUNT(*) FROM sales AS a LEFT JOIN sales AS b ON a.id = b.id JOIN items ON COALESCE(b.item, 3) = items.item WHERE kind = 3;
#> 110

-- The items also limit the groups that the subquery makes.
SELECT COUNT(*) FROM sales JOIN items USING (item)
WHERE kind = 3 AND amount > (SELECT AVG(amount) FROM sales AS others WHERE others.item = items.item);
#> 43

SET disabled_optimizations = 'runtime_filters';
-- @find runtime filters
EXPLAIN SELECT SUM(amount) FROM sales JOIN items USING (item) WHERE kind = 3;
#> absent: runtime filters
