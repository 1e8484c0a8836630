// A web shop's products and two years of its orders, made by SQL alone, and some questions to ask of them.
export const DATABASE = 'demo';
/** Tells the sample's tables from a user's of the same names. */
export const MARK = 'Sample data from quern demo';

const PRODUCT_COUNT = 1000;
const DAYS = 730;
const ORDERS_PER_CUSTOMER = 8;

/** Picks by a number from 0 to 1, giving each choice its share. */
function weighted(fraction: string, shares: Readonly<Record<string, number>>): string {
  const total = Object.values(shares).reduce((sum, share) => sum + share);
  let sum = 0;
  const branches = Object.entries(shares).map(([choice, share]) => {
    sum += share;
    return `WHEN ${fraction} * ${total} <= ${sum} THEN '${choice}'`;
  });
  return `CASE ${branches.join(' ')} END`;
}

const COUNTRIES = {
  'United States': 31,
  Germany: 14,
  'United Kingdom': 12,
  Japan: 10,
  France: 8,
  Brazil: 7,
  India: 6,
  Canada: 5,
  Australia: 3,
  Spain: 2,
  Sweden: 1,
  Kenya: 1,
};

const products = `(
    id INT NOT NULL, name VARCHAR(40) NOT NULL, category VARCHAR(20) NOT NULL, price DECIMAL(8, 2) NOT NULL
  ) COMMENT '${MARK}' AS
  SELECT number + 1 AS id,
    CONCAT_WS(' ',
      ELT(1 + number % 7, 'Classic', 'Compact', 'Deluxe', 'Everyday', 'Nordic', 'Studio', 'Travel'),
      ELT(1 + number % 12, 'Headphones', 'Jacket', 'Kettle', 'Tent', 'Notebook', 'Puzzle',
        'Speaker', 'Sweater', 'Skillet', 'Backpack', 'Pen', 'Kite'),
      100 + number DIV 84 * 10) AS name,
    ELT(1 + number % 6, 'Electronics', 'Clothing', 'Kitchen', 'Outdoors', 'Stationery', 'Toys') AS category,
    ROUND(ELT(1 + number % 6, 120, 60, 40, 90, 8, 18) * EXP(RAND() * 1.4 - 0.7)) - 0.01 AS price
  FROM numbers(${PRODUCT_COUNT})`;

/** Trade grows, afternoons are busiest, and a few products and customers take much of it. A customer has one country. */
const orders = (rowCount: number): string => `(
    id BIGINT NOT NULL, ordered_at DATETIME NOT NULL, customer_id INT NOT NULL, country VARCHAR(20) NOT NULL,
    channel VARCHAR(10) NOT NULL, product_id INT NOT NULL, quantity TINYINT NOT NULL, amount DECIMAL(10, 2) NOT NULL,
    delivery_days TINYINT, returned BOOLEAN NOT NULL
  ) COMMENT '${MARK}' AS
  SELECT number + 1 AS id,
    CAST(CURRENT_DATE - INTERVAL ${DAYS} DAY AS DATETIME) + INTERVAL day * 86400 + second SECOND AS ordered_at,
    customer_id,
    ${weighted('(customer_id * 0.6180339887e0 - FLOOR(customer_id * 0.6180339887e0))', COUNTRIES)} AS country,
    CASE WHEN way < 0.15 THEN 'store' WHEN way < 0.35 + 0.3e0 * day / ${DAYS} THEN 'app' ELSE 'web' END AS channel,
    product_id, quantity, quantity * price AS amount,
    IF(way < 0.15, NULL, 1 + FLOOR(-2.5 * LN(1 - RAND()))) AS delivery_days,
    RAND() < CASE category WHEN 'Clothing' THEN 0.19 WHEN 'Electronics' THEN 0.08 ELSE 0.03 END AS returned
  FROM (
    SELECT number,
      FLOOR(${DAYS} * (SQRT(1 + 8e0 * number / ${rowCount}) - 1) / 2) AS day,
      FLOOR(10800 + 43200 * (RAND() + RAND())) % 86400 AS second,
      1 + FLOOR(${Math.ceil(rowCount / ORDERS_PER_CUSTOMER)} * POW(RAND(), 2)) AS customer_id,
      1 + FLOOR(${PRODUCT_COUNT} * POW(RAND(), 2.5)) AS product_id,
      1 + FLOOR(-0.8 * LN(1 - RAND())) AS quantity,
      RAND() AS way
    FROM numbers(${rowCount})
  ) AS drawn JOIN products ON products.id = product_id`;

/** What follows each table's name in CREATE TABLE, in the order in which they must be made. */
export const definitionsOf = (rowCount: number) => ({ products, orders: orders(rowCount) });

export const TOUR = {
  'Sales by quarter': `SELECT DATE_TRUNC('quarter', DATE(ordered_at)) AS quarter, COUNT(*) AS orders, SUM(amount) AS revenue
FROM orders GROUP BY quarter ORDER BY quarter`,
  'The largest markets, with an exact count of customers': `SELECT country, COUNT(DISTINCT customer_id) AS customers, ROUND(AVG(amount), 2) AS average_order
FROM orders GROUP BY country ORDER BY customers DESC LIMIT 5`,
  'Returns by category, through a join and a window': `SELECT category, ROUND(100 * AVG(returned), 1) AS percent_returned,
  ROUND(100 * SUM(amount) / SUM(SUM(amount)) OVER (), 1) AS percent_of_revenue
FROM orders JOIN products ON products.id = product_id
GROUP BY category ORDER BY percent_returned DESC`,
};
