-- Joins and subqueries of every kind over TPC-H's tables, other than its own queries.

-- Star with five dimensions
SELECT r_name, p_mfgr, YEAR(l_shipdate) AS y, SUM(l_extendedprice * (1 - l_discount)) AS revenue
FROM lineitem JOIN part ON l_partkey = p_partkey JOIN supplier ON l_suppkey = s_suppkey
JOIN nation ON s_nationkey = n_nationkey JOIN region ON n_regionkey = r_regionkey
GROUP BY r_name, p_mfgr, y ORDER BY r_name, p_mfgr, y;

-- Two large tables, unfiltered
SELECT o_orderpriority, l_shipmode, AVG(DATEDIFF(l_receiptdate, o_orderdate)) AS days
FROM orders JOIN lineitem ON o_orderkey = l_orderkey GROUP BY o_orderpriority, l_shipmode ORDER BY o_orderpriority, l_shipmode;
-- In DuckDB:
SELECT o_orderpriority, l_shipmode, AVG(l_receiptdate - o_orderdate) AS days
FROM orders JOIN lineitem ON o_orderkey = l_orderkey GROUP BY o_orderpriority, l_shipmode ORDER BY o_orderpriority, l_shipmode;

-- Margin by a two-column key
SELECT l_returnflag, SUM(l_extendedprice - ps_supplycost * l_quantity) AS margin
FROM lineitem JOIN partsupp ON l_partkey = ps_partkey AND l_suppkey = ps_suppkey GROUP BY l_returnflag ORDER BY l_returnflag;

-- Brands bought together
SELECT pa.p_brand AS one, pb.p_brand AS other, COUNT(*) AS n
FROM lineitem a JOIN lineitem b ON a.l_orderkey = b.l_orderkey AND a.l_linenumber < b.l_linenumber
JOIN part pa ON a.l_partkey = pa.p_partkey JOIN part pb ON b.l_partkey = pb.p_partkey
WHERE a.l_shipdate >= '1997-01-01' GROUP BY one, other ORDER BY n DESC LIMIT 10;

-- Wide rows through a join
SELECT c_name, c_address, c_phone, o_comment, l_comment, l_extendedprice
FROM customer JOIN orders ON c_custkey = o_custkey JOIN lineitem ON o_orderkey = l_orderkey
ORDER BY l_extendedprice DESC, o_orderkey, l_linenumber LIMIT 100;

-- Customers' lifetime value
SELECT c_custkey, c_name, c_mktsegment, COUNT(o_orderkey) AS placed, COALESCE(SUM(o_totalprice), 0) AS spent
FROM customer LEFT JOIN orders ON c_custkey = o_custkey GROUP BY c_custkey, c_name, c_mktsegment ORDER BY spent DESC LIMIT 100;

-- Parts unsold in a month
SELECT COUNT(*) AS n FROM part
WHERE p_partkey NOT IN (SELECT l_partkey FROM lineitem WHERE l_shipdate BETWEEN '1995-03-01' AND '1995-03-31');

-- Either of two subqueries
SELECT o_orderstatus, COUNT(*) AS n FROM orders
WHERE EXISTS (SELECT 1 FROM lineitem WHERE l_orderkey = o_orderkey AND l_quantity > 49)
  OR o_custkey IN (SELECT c_custkey FROM customer WHERE c_acctbal < 0)
GROUP BY o_orderstatus ORDER BY o_orderstatus;

-- Above the customer's average
SELECT COUNT(*) AS n FROM orders a WHERE o_totalprice > 1.5 * (SELECT AVG(o_totalprice) FROM orders b WHERE b.o_custkey = a.o_custkey);

-- Subqueries in the select list
SELECT * FROM (SELECT s_name, (SELECT COUNT(*) FROM lineitem WHERE l_suppkey = s_suppkey) AS sold,
  (SELECT MIN(ps_supplycost) FROM partsupp WHERE ps_suppkey = s_suppkey) AS cheapest
  FROM supplier) t
ORDER BY sold DESC, s_name LIMIT 20;

-- Join on an expression
SELECT COUNT(*) AS n, MAX(c_acctbal + s_acctbal) AS richest FROM customer JOIN supplier ON RIGHT(c_phone, 8) = RIGHT(s_phone, 8);

-- Join to a calendar by range
WITH RECURSIVE months AS (SELECT DATE '1992-01-01' AS first_day UNION ALL
  SELECT CAST(first_day + INTERVAL 1 MONTH AS DATE) FROM months WHERE first_day < '1998-12-01')
SELECT first_day, COUNT(*) AS in_transit FROM months JOIN lineitem ON l_shipdate <= first_day AND l_receiptdate > first_day
GROUP BY first_day ORDER BY first_day;

-- Full join of two years
SELECT COUNT(*) AS customers, SUM(COALESCE(b.spent, 0) - COALESCE(a.spent, 0)) AS growth
FROM (SELECT o_custkey, SUM(o_totalprice) AS spent FROM orders WHERE YEAR(o_orderdate) = 1995 GROUP BY o_custkey) a
FULL JOIN (SELECT o_custkey, SUM(o_totalprice) AS spent FROM orders WHERE YEAR(o_orderdate) = 1996 GROUP BY o_custkey) b
ON a.o_custkey = b.o_custkey;

-- Every pair of nations
SELECT a.n_name AS seller, b.n_name AS buyer, SUM(l_quantity) AS units, COUNT(DISTINCT o_custkey) AS buyers
FROM lineitem, orders, customer, supplier, nation a, nation b
WHERE l_orderkey = o_orderkey AND o_custkey = c_custkey AND l_suppkey = s_suppkey AND s_nationkey = a.n_nationkey
  AND c_nationkey = b.n_nationkey
GROUP BY seller, buyer ORDER BY units DESC LIMIT 25;

-- Orders that don't add up
SELECT COUNT(*) AS n FROM orders JOIN (SELECT l_orderkey, SUM(l_extendedprice * (1 + l_tax)) AS billed FROM lineitem GROUP BY l_orderkey) t
ON o_orderkey = l_orderkey WHERE ABS(billed - o_totalprice) > 1000;

-- Month on month
SELECT l_shipmode, m, revenue, revenue - LAG(revenue) OVER (PARTITION BY l_shipmode ORDER BY m) AS growth
FROM (SELECT l_shipmode, YEAR(l_shipdate) * 100 + MONTH(l_shipdate) AS m, SUM(l_extendedprice) AS revenue FROM lineitem GROUP BY l_shipmode, m) t
ORDER BY l_shipmode, m;

-- Parts that make 80% of sales
SELECT COUNT(*) AS parts FROM (
  SELECT SUM(revenue) OVER (ORDER BY revenue DESC, l_partkey) AS running, SUM(revenue) OVER () AS total
  FROM (SELECT l_partkey, SUM(l_extendedprice) AS revenue FROM lineitem GROUP BY l_partkey) sales) t
WHERE running <= 0.8 * total;

-- Three windows
SELECT SUM(place) AS places, MAX(recent) AS peak, AVG(standing) AS mean FROM (
  SELECT DENSE_RANK() OVER (PARTITION BY o_clerk ORDER BY o_orderdate) AS place,
    SUM(o_totalprice) OVER (PARTITION BY o_custkey ORDER BY o_orderdate RANGE BETWEEN INTERVAL 90 DAY PRECEDING AND CURRENT ROW) AS recent,
    PERCENT_RANK() OVER (PARTITION BY o_orderpriority ORDER BY o_totalprice) AS standing
  FROM orders) t;

-- One ledger from three tables
SELECT source, YEAR(booked) AS y, SUM(amount) AS total FROM (
  SELECT 'order' AS source, o_orderdate AS booked, o_totalprice AS amount FROM orders UNION ALL
  SELECT 'return', l_receiptdate, -l_extendedprice FROM lineitem WHERE l_returnflag = 'R' UNION ALL
  SELECT 'stock', DATE '1998-12-31', ps_supplycost FROM partsupp) t
GROUP BY source, y ORDER BY source, y;

-- Profile of a table
SELECT COUNT(DISTINCT l_partkey) AS parts, COUNT(DISTINCT l_suppkey) AS suppliers, COUNT(DISTINCT l_shipdate) AS days,
  COUNT(DISTINCT l_comment) AS remarks, MIN(l_comment) AS first_remark, MAX(l_extendedprice) AS dearest, MEDIAN(l_quantity) AS usual
FROM lineitem;

-- One customer's history
SELECT o_orderdate, p_name, l_quantity FROM orders JOIN lineitem ON o_orderkey = l_orderkey JOIN part ON l_partkey = p_partkey
WHERE o_custkey = 40 ORDER BY o_orderdate DESC;

-- A month's order book
SELECT o_orderkey, o_orderdate, c_name, o_totalprice, o_clerk FROM orders JOIN customer ON o_custkey = c_custkey
WHERE o_orderdate BETWEEN '1996-01-01' AND '1996-01-31' ORDER BY o_totalprice DESC;
