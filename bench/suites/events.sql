-- Every family of functions, and most aggregates, over the generated `events` table.

-- JSON: plans
SELECT properties->>'$.plan' AS plan, COUNT(*) AS n FROM events GROUP BY plan ORDER BY n DESC;

-- JSON: nested filter
SELECT COUNT(*) AS n, SUM(amount) AS spent FROM events
WHERE properties->>'$.app.os' = 'linux' AND CAST(properties->>'$.app.build' AS SIGNED) > 140;
-- In DuckDB:
SELECT COUNT(*) AS n, SUM(amount) AS spent FROM events
WHERE (properties->>'$.app.os') = 'linux' AND CAST(properties->>'$.app.build' AS BIGINT) > 140;

-- JSON: coupons
SELECT COUNT(DISTINCT properties->>'$.coupon') AS coupons, SUM(JSON_LENGTH(properties, '$.ab')) AS arms FROM events;
-- In DuckDB:
SELECT COUNT(DISTINCT properties->>'$.coupon') AS coupons, SUM(json_array_length(properties, '$.ab')) AS arms FROM events;

-- JSON: build objects
SELECT MAX(JSON_UNQUOTE(JSON_EXTRACT(JSON_OBJECT('id', event_id, 'trace', trace), '$.trace'))) AS last_trace
FROM events WHERE status = 404;
-- In DuckDB:
SELECT MAX(json_object('id', event_id, 'trace', trace)->>'$.trace') AS last_trace FROM events WHERE status = 404;

-- Latency percentiles
SELECT kind, MEDIAN(latency_ms) AS p50, PERCENTILE_CONT(0.99) WITHIN GROUP (ORDER BY latency_ms) AS p99
FROM events GROUP BY kind ORDER BY kind;

-- Spread per city and status
SELECT city, status, STDDEV_SAMP(latency_ms) AS spread, VAR_POP(score) AS variance, AVG(bytes) AS size
FROM events GROUP BY city, status ORDER BY city, status;

-- Logarithmic histogram
SELECT FLOOR(LOG2(latency_ms)) AS bucket, COUNT(*) AS n FROM events GROUP BY bucket ORDER BY bucket;

-- Trigonometry
SELECT SUM(ABS(SIN(score)) * SQRT(latency_ms)) AS a, AVG(EXP(score) + POW(latency_ms, 0.3)) AS b FROM events;

-- Converted revenue
SELECT YEAR(happened_at) AS y, QUARTER(happened_at) AS q, SUM(ROUND(amount * fx_rate, 2)) AS revenue
FROM events GROUP BY y, q ORDER BY y, q;
-- In DuckDB:
SELECT YEAR(happened_at) AS y, QUARTER(happened_at) AS q, SUM(ROUND(amount::DECIMAL(19, 2) * fx_rate, 2)) AS revenue
FROM events GROUP BY y, q ORDER BY y, q;

-- Decimal division
SELECT kind, MAX(amount / fx_rate) AS dearest, MIN(amount / NULLIF(bytes, 0)) AS cheapest
FROM events GROUP BY kind ORDER BY kind;

-- Formatted hours
SELECT DATE_FORMAT(happened_at, '%Y-%m-%d %H:00') AS hour_text, COUNT(*) AS n
FROM events GROUP BY hour_text ORDER BY n DESC LIMIT 20;
-- In DuckDB:
SELECT strftime(happened_at, '%Y-%m-%d %H:00') AS hour_text, COUNT(*) AS n
FROM events GROUP BY hour_text ORDER BY n DESC LIMIT 20;

-- Weekday and week
SELECT DAYNAME(happened_at) AS day_name, WEEKOFYEAR(happened_at) AS week_number, AVG(latency_ms) AS latency
FROM events GROUP BY day_name, week_number ORDER BY week_number, day_name;

-- Five-minute buckets
SELECT UNIX_TIMESTAMP(happened_at) DIV 300 AS bucket, COUNT(*) AS n, MAX(latency_ms) AS slowest
FROM events GROUP BY bucket ORDER BY slowest DESC LIMIT 10;
-- In DuckDB:
SELECT epoch(happened_at)::BIGINT // 300 AS bucket, COUNT(*) AS n, MAX(latency_ms) AS slowest
FROM events GROUP BY bucket ORDER BY slowest DESC LIMIT 10;

-- Month ends
SELECT LAST_DAY(happened_at + INTERVAL 10 DAY) AS due, SUM(amount) AS owed FROM events GROUP BY due ORDER BY due;

-- Dates parsed from text
SELECT MAX(STR_TO_DATE(DATE_FORMAT(happened_at, '%d/%m/%Y %H:%i'), '%d/%m/%Y %H:%i')) AS latest
FROM events WHERE kind = 'search';
-- In DuckDB:
SELECT MAX(strptime(strftime(happened_at, '%d/%m/%Y %H:%M'), '%d/%m/%Y %H:%M')) AS latest FROM events WHERE kind = 'search';

-- Site sections
SELECT SUBSTRING_INDEX(SUBSTRING_INDEX(url, '/', 4), '/', -1) AS section, COUNT(*) AS n, COUNT(DISTINCT user_id) AS people
FROM events GROUP BY section ORDER BY n DESC;
-- In DuckDB:
SELECT split_part(url, '/', 4) AS section, COUNT(*) AS n, COUNT(DISTINCT user_id) AS people
FROM events GROUP BY section ORDER BY n DESC;

-- Referral parameter
SELECT URL_HOST(url) AS host, URL_PARAMETER(url, 'ref') AS referral, COUNT(*) AS n
FROM events GROUP BY host, referral ORDER BY n DESC LIMIT 10;
-- In DuckDB:
SELECT split_part(url, '/', 3) AS host, split_part(url, '?ref=', 2) AS referral, COUNT(*) AS n
FROM events GROUP BY host, referral ORDER BY n DESC LIMIT 10;

-- Extract with a pattern
SELECT REGEXP_SUBSTR(message, '[0-9]{3}') AS code, COUNT(*) AS n FROM events
WHERE message IS NOT NULL GROUP BY code ORDER BY n DESC LIMIT 10;
-- In DuckDB:
SELECT NULLIF(regexp_extract(message, '[0-9]{3}'), '') AS code, COUNT(*) AS n FROM events
WHERE message IS NOT NULL GROUP BY code ORDER BY n DESC LIMIT 10;

-- Case-blind search
SELECT COUNT(*) AS n FROM events WHERE LOWER(message) LIKE '%échec%' OR UPPER(url) LIKE '%/HELP/12%';

-- Labels
SELECT MAX(CONCAT(LPAD(event_id, 12, '0'), ':', REVERSE(LEFT(trace, 6)), ':', COALESCE(city, '?'))) AS label FROM events;
-- In DuckDB:
SELECT MAX(CONCAT(LPAD(event_id::TEXT, 12, '0'), ':', REVERSE(LEFT(trace, 6)), ':', COALESCE(city, '?'))) AS label FROM events;

-- Replace and trim
SELECT AVG(LENGTH(TRIM(REPLACE(url, 'https://', ' ')))) AS length, SUM(INSTR(url, '?')) AS positions FROM events;

-- Hashed sample
SELECT COUNT(*) AS n, MIN(SHA1(trace)) AS lowest FROM events WHERE MD5(trace) < '1';

-- Networks
SELECT INET_ATON(ip) >> 16 AS network, COUNT(*) AS n FROM events GROUP BY network ORDER BY n DESC LIMIT 10;
-- In DuckDB:
SELECT split_part(ip, '.', 1)::INT * 256 + split_part(ip, '.', 2)::INT AS network, COUNT(*) AS n
FROM events GROUP BY network ORDER BY n DESC LIMIT 10;

-- Bits
SELECT BIT_COUNT(session) AS ones, BIT_XOR(event_id) AS parity, BIT_OR(status) AS flags FROM events GROUP BY ones ORDER BY ones;

-- Pivot
SELECT city, SUM(CASE WHEN status < 300 THEN 1 ELSE 0 END) AS fine, SUM(CASE WHEN status BETWEEN 300 AND 399 THEN 1 ELSE 0 END) AS moved,
  SUM(CASE WHEN status >= 400 THEN bytes END) AS wasted, AVG(IF(kind = 'purchase', amount, NULL)) AS basket,
  MAX(GREATEST(score, COALESCE(latency_ms, 0) / 1000)) AS peak
FROM events GROUP BY city ORDER BY city;

-- Four distinct counts
SELECT kind, COUNT(DISTINCT user_id) AS people, COUNT(DISTINCT session) AS sessions, COUNT(DISTINCT ip) AS addresses,
  COUNT(DISTINCT city) AS cities
FROM events GROUP BY kind ORDER BY kind;

-- Repeated traces
SELECT COUNT(*) AS repeated FROM (SELECT trace FROM events GROUP BY trace HAVING COUNT(*) > 1) t;

-- Distinct doubles
SELECT COUNT(DISTINCT ROUND(latency_ms, 3)) AS a, SUM(DISTINCT amount) AS b FROM events;

-- Entry and exit pages
SELECT COUNT(*) AS sessions, MAX(entry_page) AS a, MIN(exit_page) AS b
FROM (SELECT MIN_BY(url, event_id) AS entry_page, MAX_BY(url, event_id) AS exit_page FROM events GROUP BY session) t;

-- Paths through the app
SELECT path, COUNT(*) AS n
FROM (SELECT GROUP_CONCAT(kind ORDER BY event_id SEPARATOR '>') AS path FROM events WHERE kind <> 'view' GROUP BY session) t
GROUP BY path ORDER BY n DESC LIMIT 10;
-- In DuckDB:
SELECT path, COUNT(*) AS n
FROM (SELECT string_agg(kind, '>' ORDER BY event_id) AS path FROM events WHERE kind <> 'view' GROUP BY session) t
GROUP BY path ORDER BY n DESC LIMIT 10;

-- Gaps between a user's events
SELECT AVG(gap) AS mean_gap, SUM(gap > 1800) AS visits FROM (
  SELECT TIMESTAMPDIFF(SECOND, LAG(happened_at) OVER (PARTITION BY user_id ORDER BY happened_at), happened_at) AS gap
  FROM events WHERE user_id IS NOT NULL) t;
-- In DuckDB:
SELECT AVG(gap) AS mean_gap, SUM(gap > 1800) AS visits FROM (
  SELECT date_diff('second', LAG(happened_at) OVER (PARTITION BY user_id ORDER BY happened_at), happened_at) AS gap
  FROM events WHERE user_id IS NOT NULL) t;

-- Moving maximum
SELECT AVG(peak) AS mean_peak
FROM (SELECT MAX(latency_ms) OVER (ORDER BY event_id ROWS BETWEEN 100 PRECEDING AND CURRENT ROW) AS peak FROM events) t;

-- Latest event of each address
SELECT kind, COUNT(*) AS n
FROM (SELECT kind, ROW_NUMBER() OVER (PARTITION BY ip ORDER BY event_id DESC) AS place FROM events) t
WHERE place = 1 GROUP BY kind ORDER BY kind;

-- Deep page by a near-unique string
SELECT trace, event_id FROM events ORDER BY trace, event_id LIMIT 20 OFFSET 5000;

-- One trace
SELECT event_id, url, latency_ms FROM events WHERE trace = '83f1535f99ab0bf4e9d02dfd85d3e3f7';

-- Export of the errors
SELECT event_id, happened_at, url, latency_ms, amount, message FROM events WHERE status = 503 ORDER BY event_id;
