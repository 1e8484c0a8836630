// A shop's orders over two years. It has what `hits` lacks: NULLs, doubles, decimals, near-unique strings, and no
// clustering but by time.
import { type BenchTable, nullable, skewed, tableOfValues } from './table.ts';

const TWO_YEARS_IN_SECONDS = 2 * 365 * 86_400;

const COUNTRIES = 'US DE GB FR JP BR IN CA ES IT NL PL SE MX AU KR TR ZA NO NZ'.split(' ');
const DOMAINS = ['mail.example', 'post.example', 'inbox.example', 'corp.example', 'university.example'];
const NAMES = ['ana', 'bjorn', 'chen', 'dara', 'emeka', 'farah', 'goran', 'hana', 'ivan', 'jose', 'kim', 'lea'];
const REMARKS = ['leave at the door', 'Gift wrap', 'arrived damaged', 'call first', 'wants a Refund', 'très pressé'];

export const orders: BenchTable = tableOfValues('orders', (rows) => ({
  'order_id BIGINT NOT NULL': '1000000 + i',
  'reference TEXT NOT NULL': 'md5((i - (unit(i, 2) < 0.001)::INT)::TEXT)',
  'placed_at DATETIME NOT NULL': `TIMESTAMP '2023-01-01' + to_seconds(i * ${TWO_YEARS_IN_SECONDS} // ${rows} + below(i, 3, 600))`,
  'shipped_on DATE': nullable(0.12, 4, 'placed_at::DATE + zipf(i, 5, 20, 1)::INT'),
  'customer_id INT': nullable(0.15, 6, `1 + zipf(i, 7, ${rows} // 3, 0.3)`),
  'email TEXT': nullable(
    0.05,
    8,
    `${skewed(NAMES, 'i', 9)} || '.' || below(i, 10, ${rows * 4}) || '@' || ${skewed(DOMAINS, 'i', 11)}`,
  ),
  'country TEXT': nullable(0.03, 12, skewed(COUNTRIES, 'coalesce(customer_id, -i)', 13)),
  'status TEXT NOT NULL': `CASE WHEN shipped_on IS NULL THEN ${skewed(['cancelled', 'pending'], 'i', 14)}
    WHEN unit(i, 15) < 0.07 THEN 'returned' ELSE 'delivered' END`,
  'product_id INT NOT NULL': '1 + zipf(i, 16, 50000, 0.7) * 7919 % 1000003',
  'quantity SMALLINT NOT NULL': '1 + zipf(i, 17, 12, 2)',
  'unit_price DECIMAL(10,2) NOT NULL': '(99 + zipf(product_id, 18, 200000, 0.4)) * 0.01',
  'discount DECIMAL(4,3)': nullable(0.7, 19, '(1 + below(i, 20, 16)) * 0.025'),
  'weight_kg DOUBLE': nullable(0.08, 21, 'quantity * exp(4 * unit(i, 22) - 3)'),
  'latitude DOUBLE': nullable(0.2, 23, '120 * unit(i, 24) - 50'),
  'longitude DOUBLE': nullable(0.2, 23, '360 * unit(i, 25) - 180'),
  'rating SMALLINT': nullable(0.6, 26, '5 - zipf(i, 27, 5, 1)'),
  'note TEXT': nullable(0.85, 28, `${skewed(REMARKS, 'i', 29)} || ', ticket #' || below(i, 30, 1e7)`),
}));
