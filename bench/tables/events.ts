// A year of an app's telemetry: JSON, doubles, decimals, NULLs and near-unique strings, in order of time.
import { type BenchTable, nullable, skewed, tableOfValues } from './table.ts';

const YEAR_IN_SECONDS = 365 * 86_400;

const KINDS = 'view scroll click search add_to_cart checkout purchase refund error'.split(' ');
const SYSTEMS = 'android ios windows macos linux'.split(' ');
const PLANS = 'free trial plus team'.split(' ');
const SECTIONS = 'products search cart account help blog offers'.split(' ');
const CITIES = 'Tokyo Delhi Lagos Berlin Lima Austin Kraków Zürich Malmö Cairo Perth Québec'.split(' ');
const FAULTS = ['Timeout after', 'Connection reset at', 'Invalid token near', 'Out of stock for', 'Échec du paiement'];

const PROPERTIES = `'{"ab": [' || below(i, 30, 4) || ', ' || (4 + below(i, 31, 4)) || '], "app": {"os": "' ||
  ${skewed(SYSTEMS, 'session', 32)} || '", "build": ' || (100 + zipf(session, 33, 60, 1)) || '}, "plan": "' ||
  ${skewed(PLANS, 'session', 34)} || '", "items": ' || zipf(i, 35, 9, 1) ||
  CASE WHEN unit(i, 36) < 0.2 THEN ', "coupon": "C' || below(i, 37, 1e6) || '"' ELSE '' END || '}'`;

export const events: BenchTable = tableOfValues('events', (rows) => ({
  'event_id BIGINT NOT NULL': 'i + 1',
  'happened_at DATETIME NOT NULL': `TIMESTAMP '2025-01-01' + to_seconds(i * ${YEAR_IN_SECONDS} // ${rows} + below(i, 1, 90))`,
  'session BIGINT NOT NULL': 'bits((i + below(i, 2, 200)) // 8, 3) >> 1',
  'user_id INT': nullable(0.2, 4, `1 + zipf(session, 5, ${rows} // 10, 0.4)`),
  'trace TEXT NOT NULL': "md5('t' || (i - (unit(i, 6) < 0.002)::INT))",
  'kind TEXT NOT NULL': skewed(KINDS, 'i', 7),
  'url TEXT NOT NULL': `'https://' || ${skewed(['www', 'm', 'shop'], 'session', 8)} || '.store.example/' ||
    ${skewed(SECTIONS, 'i', 9)} || '/' || zipf(i, 10, 200000, 0.5) || '?ref=' || below(i, 11, 500)`,
  'ip TEXT NOT NULL': `concat_ws('.', 1 + zipf(session, 12, 200, 1), below(session, 13, 256), below(session, 14, 256),
    below(session, 15, 256))`,
  'city TEXT': nullable(0.1, 16, skewed(CITIES, 'session', 17)),
  'status SMALLINT NOT NULL': '[200, 304, 404, 302, 500, 503][1 + zipf(i, 18, 6, 3)]',
  'bytes INT': nullable(0.05, 19, '200 + zipf(i, 20, 5000000, 1)'),
  'latency_ms DOUBLE': nullable(0.03, 21, 'exp(1 + 3 * unit(i, 22) + 3 * unit(i, 23))'),
  'score DOUBLE NOT NULL': 'unit(i, 24) + unit(i, 25) - 1',
  'amount DECIMAL(12,2)': nullable(0.6, 26, '(100 + zipf(i, 27, 500000, 0.6)) * 0.01'),
  'fx_rate DECIMAL(18,6) NOT NULL': '(500000 + below(i // 5000, 28, 1000000)) * 0.000001',
  'message TEXT': nullable(
    0.9,
    29,
    `${skewed(FAULTS, 'i', 38)} || ' ' || below(i, 39, 1e8) || ' in ' || left(trace, 8)`,
  ),
  'properties JSON': nullable(0.05, 40, PROPERTIES),
}));
