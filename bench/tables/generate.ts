import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { quote } from '../engines/duckdb.ts';
import { step } from '../progress.ts';
import type { Workspace } from '../workspace.ts';
import type { BenchTable } from './table.ts';

/** Randomness as pure functions of (key, stream), so that the rows don't depend on the number of threads. */
const RANDOM_MACROS = `
  CREATE MACRO bits(key, stream) AS hash(xor(hash(key), hash(stream * 1000003::BIGINT + 1)));
  CREATE MACRO unit(key, stream) AS (bits(key, stream) >> 11)::DOUBLE / 9007199254740992;
  CREATE MACRO below(key, stream, n) AS ((bits(key, stream) >> 1)::BIGINT % (n)::BIGINT);
  CREATE MACRO zipf(key, stream, n, skew) AS (floor(pow(n + 1, pow(unit(key, stream), skew))) - 1)::BIGINT;
  CREATE MACRO signed(key, stream) AS
    (bits(key, stream) >> 1)::BIGINT * CASE WHEN unit(key, stream + 1) < 0.23 THEN -1 ELSE 1 END;
  CREATE MACRO pick(list, key, stream) AS list[1 + below(key, stream, len(list))];`;

/** Returns the path of a Parquet file. Its name holds a hash of the generator, so a stale file is never reused. */
export async function generateFile(table: BenchTable, rows: number, workspace: Workspace): Promise<string> {
  const { setup = '', select } = table.generator(rows);
  const version = hash('sha256', RANDOM_MACROS + setup + select).slice(0, 8);
  const path = join(workspace.cacheDir, `${table.name}-${rows}-${version}.parquet`);
  if (existsSync(path)) return path;

  const unfinished = join(workspace.scratchDir, 'unfinished.parquet');
  await step(`Generating ${table.name}`, async () => {
    const instance = await DuckDBInstance.create(':memory:', { temp_directory: join(workspace.scratchDir, 'spill') });
    const connection = await instance.connect();
    await connection.run(RANDOM_MACROS + setup);
    await connection.run(`COPY (${select}) TO ${quote(unfinished)} (COMPRESSION snappy, ROW_GROUP_SIZE 450000)`);
    connection.closeSync();
    instance.closeSync();
  });
  await rename(unfinished, path);
  return path;
}
