// Finds ClickBench's queries. Their licence, CC BY-NC-SA 4.0, keeps them out of this repository.
import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Option } from 'commander';
import { parseQueries, type Query } from '../queries.ts';

const UPSTREAM = 'https://raw.githubusercontent.com/ClickHouse/ClickBench/faa7e58';
const QUERIES = 'queries.sql';
const DUCKDB_QUERIES = 'queries.duckdb.sql';
/** The Doris entry is in MySQL's dialect. The MySQL entry changes what two of the queries compute. */
const UPSTREAM_PATHS = { [QUERIES]: 'doris/queries.sql', [DUCKDB_QUERIES]: 'duckdb/queries.sql' };
const DOWNLOAD_TIMEOUT_MS = 30_000;

const BESIDE_CHECKOUT = join(import.meta.dirname, '../../../shared/clickbench');

export const SUITE_OPTION = new Option(
  '--suite <folder>',
  `holds ${QUERIES} and ${DUCKDB_QUERIES} (default: ../shared/clickbench, or a download)`,
);

export async function findSuite({ suite, cache }: { suite?: string; cache: string }): Promise<Query[]> {
  if (suite !== undefined) return readSuite(suite);
  if (existsSync(join(BESIDE_CHECKOUT, QUERIES))) return readSuite(BESIDE_CHECKOUT);
  const folder = join(cache, 'clickbench');
  await downloadSuite(UPSTREAM, folder);
  return readSuite(folder);
}

/** Without a file in DuckDB's dialect, both engines get the same text. */
export async function readSuite(folder: string): Promise<Query[]> {
  const read = async (name: string): Promise<Query[]> => parseQueries(await readFile(join(folder, name), 'utf8'));
  const queries = await read(QUERIES);
  if (queries.length === 0) throw new Error(`${join(folder, QUERIES)} holds no queries`);
  const translations = existsSync(join(folder, DUCKDB_QUERIES)) ? await read(DUCKDB_QUERIES) : queries;
  if (translations.length !== queries.length) {
    throw new Error(
      `In ${folder}, ${QUERIES} has ${queries.length} queries and ${DUCKDB_QUERIES} ${translations.length}`,
    );
  }
  return queries.map((query, index) => ({ ...query, duckdbSql: translations[index].duckdbSql }));
}

async function download(url: string): Promise<string> {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) });
    if (!response.ok) throw new Error(`status ${response.status}`);
    return await response.text();
  } catch (cause) {
    throw new Error(`Could not download ${url} (${cause}). Name a folder that holds ${QUERIES} with --suite.`, {
      cause,
    });
  }
}

/** Fetches the files that the folder lacks. */
export async function downloadSuite(upstream: string, folder: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (const [name, upstreamPath] of Object.entries(UPSTREAM_PATHS)) {
    const path = join(folder, name);
    if (existsSync(path)) continue;
    await writeFile(`${path}.part`, await download(`${upstream}/${upstreamPath}`));
    await rename(`${path}.part`, path);
  }
}
