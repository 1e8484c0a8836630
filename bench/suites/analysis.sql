-- Joins, subqueries, set operations, windows and sorts over the generated `orders` table.

-- Self-join on a near-unique string
SELECT COUNT(*) AS pairs, SUM(a.quantity) AS units
FROM orders a JOIN orders b ON a.reference = b.reference
WHERE a.order_id < b.order_id;

-- Join on two columns
SELECT COUNT(*) AS reorders
FROM orders a JOIN orders b ON a.customer_id = b.customer_id AND a.product_id = b.product_id
WHERE a.status = 'returned' AND b.placed_at > a.placed_at;

-- Left join to the next order
SELECT a.status, COUNT(b.rating) AS rated, MAX(b.unit_price) AS dearest
FROM orders a LEFT JOIN orders b ON b.order_id = a.order_id + 1
GROUP BY a.status
ORDER BY a.status;

-- Full join of two years
SELECT COUNT(a.customer_id) AS first_year, COUNT(b.customer_id) AS second_year, COUNT(*) AS either
FROM (SELECT DISTINCT customer_id FROM orders WHERE placed_at < '2024-01-01') a
FULL JOIN (SELECT DISTINCT customer_id FROM orders WHERE placed_at >= '2024-01-01') b ON a.customer_id = b.customer_id;

-- Join with price bands
WITH bands AS (SELECT DISTINCT quantity * 100 AS low FROM orders)
SELECT low, COUNT(*) AS n FROM orders JOIN bands ON unit_price >= low AND unit_price < low + 100 GROUP BY low ORDER BY low;

-- Cohorts
WITH firsts AS (SELECT customer_id, MIN(placed_at) AS first_at FROM orders GROUP BY customer_id)
SELECT YEAR(first_at) AS y, MONTH(first_at) AS m, COUNT(*) AS n, SUM(unit_price) AS spent
FROM orders JOIN firsts USING (customer_id)
GROUP BY y, m
ORDER BY y, m;

-- Above the product's average
SELECT COUNT(*) AS n FROM orders o WHERE quantity > (SELECT AVG(quantity) FROM orders p WHERE p.product_id = o.product_id);

-- NOT IN
SELECT COUNT(*) AS n FROM orders
WHERE customer_id NOT IN (SELECT customer_id FROM orders WHERE status = 'returned' AND customer_id IS NOT NULL);

-- EXCEPT
SELECT COUNT(*) AS n
FROM (SELECT email FROM orders WHERE status = 'delivered' EXCEPT SELECT email FROM orders WHERE rating <= 2) AS content;

-- Rollup
SELECT country, status, COUNT(*) AS n, SUM(quantity * unit_price) AS gross FROM orders GROUP BY ROLLUP (country, status);

-- Latest order of each customer
SELECT COUNT(*) AS n, SUM(unit_price) AS spent
FROM (SELECT unit_price, ROW_NUMBER() OVER (PARTITION BY customer_id ORDER BY order_id DESC) AS recency FROM orders) AS ranked
WHERE recency = 1;

-- Running total
SELECT MAX(so_far) AS most, SUM(so_far) AS area
FROM (SELECT SUM(quantity) OVER (ORDER BY placed_at) AS so_far FROM orders) AS running;

-- Moving maximum and the row before
SELECT SUM(peak) AS peaks, SUM(former) AS formers
FROM (SELECT MAX(unit_price) OVER (PARTITION BY country ORDER BY order_id ROWS 99 PRECEDING) AS peak,
             LAG(quantity) OVER (PARTITION BY country ORDER BY order_id) AS former
      FROM orders) AS moving;

-- Sort by a string
SELECT email, order_id FROM orders ORDER BY email, order_id LIMIT 5 OFFSET 1900000;

-- Medians
SELECT country, MEDIAN(weight_kg) AS middle FROM orders GROUP BY country ORDER BY country;

-- Lists
SELECT MAX(LENGTH(statuses)) AS longest
FROM (SELECT GROUP_CONCAT(status ORDER BY order_id) AS statuses FROM orders GROUP BY product_id) AS lists;

-- First and last
SELECT status, MIN_BY(reference, order_id) AS earliest, MAX_BY(unit_price, order_id) AS latest FROM orders GROUP BY status;

-- Recursion
WITH RECURSIVE chain (id, depth) AS (
  SELECT order_id, 0 FROM orders WHERE order_id % 1000 = 0
  UNION ALL
  SELECT o.order_id + o.quantity, depth + 1 FROM chain JOIN orders o ON o.order_id = chain.id WHERE depth < 100)
SELECT COUNT(*) AS n, MAX(id) AS furthest FROM chain;
