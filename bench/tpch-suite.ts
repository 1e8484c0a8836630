import { join } from 'node:path';
import { Option } from 'commander';
import { ORDERS_PER_SCALE } from './tables/tpch.ts';

export const DEFAULT_ORDERS = 3 * ORDERS_PER_SCALE;

export const QUERIES_OPTION = new Option('--queries <file>', "TPC-H's 22 queries, each ending in a semicolon").default(
  join(import.meta.dirname, '..', '..', 'shared', 'tpch', 'queries.sql'),
);
