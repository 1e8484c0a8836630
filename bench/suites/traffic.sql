-- Wide and computed keys, long lists, windows, sorts and set operations over the generated `hits` table.

-- Eight-column key
SELECT OS, UserAgent, ResolutionWidth, ResolutionHeight, BrowserLanguage, IsMobile, Sex, Age, COUNT(*) AS n
FROM hits GROUP BY OS, UserAgent, ResolutionWidth, ResolutionHeight, BrowserLanguage, IsMobile, Sex, Age ORDER BY n DESC LIMIT 20;

-- Two long strings as a key
SELECT COUNT(*) AS edges, MAX(n) AS busiest FROM (SELECT COUNT(*) AS n FROM hits GROUP BY Referer, URL) t;

-- Computed keys
SELECT ResolutionWidth DIV 100 AS width, HOUR(EventTime) AS h, UserID % 7 = 0 AS sampled, AVG(SendTiming) AS timing
FROM hits GROUP BY width, h, sampled ORDER BY width, h, sampled;
-- In DuckDB:
SELECT ResolutionWidth // 100 AS width, HOUR(EventTime) AS h, UserID % 7 = 0 AS sampled, AVG(SendTiming) AS timing
FROM hits GROUP BY width, h, sampled ORDER BY width, h, sampled;

-- Title prefixes
SELECT LEFT(Title, 10) AS prefix, COUNT(*) AS n, MIN(URL) AS example FROM hits GROUP BY prefix ORDER BY n DESC LIMIT 10;

-- Daily uniques
SELECT EventDate, COUNT(DISTINCT UserID) AS people, COUNT(DISTINCT ClientIP) AS addresses, COUNT(DISTINCT URL) AS pages
FROM hits GROUP BY EventDate ORDER BY EventDate;

-- Distinct rows
SELECT COUNT(*) AS n FROM (SELECT DISTINCT UserID, CounterID, EventDate, RegionID FROM hits) t;

-- Subtotals
SELECT OS, IsMobile, Sex, COUNT(*) AS n, SUM(IsRefresh) AS refreshes FROM hits GROUP BY OS, IsMobile, Sex WITH ROLLUP;
-- In DuckDB:
SELECT OS, IsMobile, Sex, COUNT(*) AS n, SUM(IsRefresh) AS refreshes FROM hits GROUP BY ROLLUP (OS, IsMobile, Sex);

-- Many aggregates for each user
SELECT UserID, COUNT(*) AS n, MIN(EventTime) AS first_seen, MAX(EventTime) AS last_seen, SUM(IsLink) AS links,
  AVG(ResolutionWidth) AS width, MAX(Title) AS title
FROM hits GROUP BY UserID ORDER BY last_seen DESC, UserID LIMIT 10;

-- Visits histogram
SELECT visits, COUNT(*) AS people FROM (SELECT COUNT(*) AS visits FROM hits GROUP BY UserID) t GROUP BY visits ORDER BY visits LIMIT 50;

-- Ten thousand numbers in a list
SELECT COUNT(*) AS n, SUM(ResolutionWidth) AS width FROM hits WHERE CounterID IN ({numbers});

-- Ten thousand strings in a list
SELECT COUNT(*) AS n FROM hits WHERE CAST(RegionID AS CHAR) NOT IN ({strings});

-- Any of several words
SELECT COUNT(*) AS n FROM hits WHERE URL LIKE '%news%' OR URL LIKE '%video%' OR Referer LIKE '%mail%' OR Title LIKE '%a_b%';

-- Columns compared with each other
SELECT COUNT(*) AS n FROM hits WHERE URL > Referer AND WindowClientWidth < ResolutionWidth AND ClientEventTime <> EventTime;

-- Top pages of each region
SELECT RegionID, URL, n FROM (
  SELECT RegionID, URL, COUNT(*) AS n, RANK() OVER (PARTITION BY RegionID ORDER BY COUNT(*) DESC, URL) AS place
  FROM hits GROUP BY RegionID, URL) t
WHERE place <= 2 ORDER BY n DESC LIMIT 50;

-- Share of a site's hits
SELECT MAX(part) AS largest, AVG(part) AS mean
FROM (SELECT 1e0 * ResolutionWidth / SUM(ResolutionWidth + 1) OVER (PARTITION BY CounterID) AS part FROM hits) t;

-- Running total of a day
SELECT MAX(running) AS most, SUM(running) AS total
FROM (SELECT SUM(IsRefresh) OVER (PARTITION BY EventDate ORDER BY EventTime) AS running FROM hits) t;

-- Next page
SELECT COUNT(*) AS reloads
FROM (SELECT URL, LEAD(URL) OVER (PARTITION BY UserID ORDER BY EventTime, WatchID) AS next_url FROM hits) t WHERE URL = next_url;

-- Deciles
SELECT decile, MIN(ClientIP) AS low, MAX(ClientIP) AS high
FROM (SELECT ClientIP, NTILE(10) OVER (ORDER BY ClientIP) AS decile FROM hits) t GROUP BY decile ORDER BY decile;

-- The middle of a full sort
SELECT UserID, WatchID FROM hits ORDER BY UserID, WatchID LIMIT 10 OFFSET {half};

-- The middle of a sort by text
SELECT URL FROM hits ORDER BY URL LIMIT 10 OFFSET {half};

-- Searchers who never came by phone
SELECT COUNT(*) AS n FROM (SELECT UserID FROM hits WHERE SearchPhrase <> '' EXCEPT SELECT UserID FROM hits WHERE IsMobile = 1) t;

-- Pages that also refer
SELECT COUNT(*) AS n FROM (SELECT URL FROM hits INTERSECT SELECT Referer FROM hits) t;

-- All addresses
SELECT COUNT(*) AS n FROM (SELECT ClientIP FROM hits UNION SELECT RemoteIP FROM hits) t;

-- Next-day retention
WITH days AS (SELECT DISTINCT UserID, EventDate FROM hits)
SELECT a.EventDate AS day_seen, COUNT(*) AS people, COUNT(b.UserID) AS returned
FROM days a LEFT JOIN days b ON a.UserID = b.UserID AND b.EventDate = a.EventDate + INTERVAL 1 DAY
GROUP BY a.EventDate ORDER BY day_seen;

-- Hits of heavy users
SELECT COUNT(*) AS n, COUNT(DISTINCT CounterID) AS sites FROM hits
WHERE UserID IN (SELECT UserID FROM hits GROUP BY UserID HAVING COUNT(*) > 20);

-- Every site's totals
SELECT CounterID, EventDate, COUNT(*) AS n, SUM(IsLink) AS links FROM hits GROUP BY CounterID, EventDate;
