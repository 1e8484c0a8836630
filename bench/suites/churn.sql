-- The `events` table just after scattered deletes and updates and many small inserts.

-- Count
SELECT COUNT(*) AS n, MIN(happened_at) AS first_at, MAX(event_id) AS last_id FROM events;

-- Totals by kind
SELECT kind, COUNT(*) AS n, SUM(amount) AS spent, AVG(latency_ms) AS latency FROM events GROUP BY kind ORDER BY kind;

-- One week
SELECT city, COUNT(DISTINCT user_id) AS people FROM events
WHERE happened_at >= '2025-06-02' AND happened_at < '2025-06-09' GROUP BY city ORDER BY city;

-- Newest rows
SELECT event_id, kind, url FROM events ORDER BY event_id DESC LIMIT 50;

-- Busiest addresses
SELECT ip, COUNT(*) AS n FROM events GROUP BY ip ORDER BY n DESC LIMIT 10;

-- Search
SELECT COUNT(*) AS n FROM events WHERE url LIKE '%/cart/77%';

-- Sessions with an error and a purchase
SELECT COUNT(DISTINCT a.session) AS n FROM events a JOIN events b ON a.session = b.session WHERE a.kind = 'error' AND b.kind = 'purchase';
