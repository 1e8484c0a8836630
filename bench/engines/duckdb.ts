// DuckDB in this process, on its own database file and all cores.
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import { step } from '../progress.ts';
import { type BenchTable, createStatement } from '../tables/table.ts';
import { type Engine, type Times, timeRuns } from './engine.ts';

/** The newest file format, which is the smallest, and MySQL's order of NULLs. */
const OPTIONS = { storage_compatibility_version: 'latest', default_null_order: 'nulls_first_on_asc_last_on_desc' };

export const quote = (text: string): string => `'${text.replaceAll("'", "''")}'`;

export class DuckDb implements Engine {
  private readonly path: string;
  private running?: { instance: DuckDBInstance; connection: DuckDBConnection };

  constructor(folder: string) {
    this.path = join(folder, 'peer.duckdb');
  }

  async connection(): Promise<DuckDBConnection> {
    return (await this.start()).connection;
  }

  /** Opens another connection, and gives what runs a statement on it and returns the result's first value. */
  async newRunner(): Promise<(sql: string) => Promise<unknown>> {
    const connection = await (await this.start()).instance.connect();
    return async (sql) => (await connection.runAndReadAll(sql)).getRows()[0]?.[0];
  }

  private async start(): Promise<NonNullable<DuckDb['running']>> {
    if (!this.running) {
      const instance = await DuckDBInstance.create(this.path, OPTIONS);
      this.running = { instance, connection: await instance.connect() };
    }
    return this.running;
  }

  async load(table: BenchTable, path: string): Promise<number> {
    const connection = await this.connection();
    const converted = table.conversions?.map(({ column, duckdb }) => `${duckdb} AS ${column}`);
    const seconds = await step(`Loading ${table.name} into DuckDB`, async () => {
      await connection.run(`
        ${createStatement(table)};
        INSERT INTO ${table.name} SELECT * ${converted ? `REPLACE (${converted})` : ''}
        FROM read_parquet(${quote(path)}, binary_as_string = true);
        CHECKPOINT`);
    });
    // Gives back the load's memory before Quern needs it.
    await this.stop();
    return seconds;
  }

  async time(sql: string): Promise<Times> {
    const connection = await this.connection();
    return (await timeRuns(() => connection.runAndReadAll(sql))).times;
  }

  async bytesOnDisk(): Promise<number> {
    return (await stat(this.path)).size;
  }

  async stop(): Promise<void> {
    this.running?.connection.closeSync();
    this.running?.instance.closeSync();
    this.running = undefined;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }
}
