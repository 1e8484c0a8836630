// Checks that every Parquet file under a folder reads as DuckDB reads it: `npm run test:parquet -- FOLDER`.
import { deepStrictEqual } from 'node:assert';
import { copyFile, glob } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { readWithBoth } from './support/parquet-oracle.ts';
import { startTestServer } from './support/server.ts';

const [folder] = process.argv.slice(2);
const names = folder ? (await Array.fromAsync(glob('**/*.parquet', { cwd: folder }))).sort() : [];
if (names.length === 0) {
  console.error('Give a folder that holds Parquet files: npm run test:parquet -- FOLDER');
  process.exit(2);
}

const duckdb = await (await DuckDBInstance.create()).connect();
const server = await startTestServer({ threads: 1 });
try {
  const sql = await server.connect();
  for (const [index, name] of names.entries()) {
    const [path, copy] = [resolve(folder, name), `${index}.parquet`];
    try {
      await copyFile(path, join(server.importDir, copy));
      const read = await readWithBoth(sql, copy, duckdb, path);
      deepStrictEqual(read.quern.length, read.duckdb.length, 'The counts of rows differ');
      for (const [row, expected] of read.duckdb.entries()) deepStrictEqual(read.quern[row], expected);
      console.log(`ok      ${name} (${read.quern.length - 1} rows)`);
    } catch (error) {
      console.log(`FAILED  ${name}: ${error instanceof Error ? error.message : error}`);
      process.exitCode = 1;
    }
  }
} finally {
  await server.close();
}
