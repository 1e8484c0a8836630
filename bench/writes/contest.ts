// Both engines on fresh databases, for one part of the benchmark of writes.
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDb } from '../engines/duckdb.ts';
import { Quern } from '../engines/quern.ts';
import { type OwnServer, ownServer } from '../engines/quern-servers.ts';
import { formatRatio } from '../report.ts';
import { generateFile } from '../tables/generate.ts';
import type { BenchTable } from '../tables/table.ts';
import type { Workspace } from '../workspace.ts';

/** Runs a statement, and gives the first value of its result. */
export type Run = (sql: string) => Promise<unknown>;

export async function millisecondsOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The heading and the cells of a comparison. */
export const RACE_HEADINGS = ['DuckDB ms', 'Quern ms', 'speed-up'];
export const raceCells = (theirMs: number, ownMs: number): string[] => [
  theirMs.toFixed(1),
  ownMs.toFixed(1),
  formatRatio(theirMs / ownMs),
];

/** One text that depends on every column, and that both dialects compute alike. */
export function digestOf({ name, columns }: Pick<BenchTable, 'name' | 'columns'>, source = name): string {
  const sums = columns.map((definition) => {
    const [column, type] = definition.split(' ');
    if (type.startsWith('DATE')) return `SUM(DAYOFYEAR(${column})${type === 'DATETIME' ? ` + SECOND(${column})` : ''})`;
    if (type === 'DOUBLE') return `SUM(CASE WHEN ${column} > 1 THEN 1 ELSE 0 END)`;
    return /TEXT|CHAR/.test(type) ? `SUM(CHAR_LENGTH(${column}))` : `SUM(${column})`;
  });
  return `SELECT CONCAT_WS(' ', COUNT(*), ${sums}) FROM ${source}`;
}

export class Contest implements AsyncDisposable {
  allRight = true;
  readonly workspace: Workspace;
  /** Both engines can read and write files here. */
  readonly folder: string;
  readonly server: OwnServer;
  readonly duckdb: DuckDb;
  readonly quern: Quern;

  constructor(workspace: Workspace, name: string, workers: number) {
    this.workspace = workspace;
    this.folder = join(workspace.scratchDir, name);
    mkdirSync(this.folder);
    this.server = ownServer(this.folder, workspace.cacheDir, workers);
    this.duckdb = new DuckDb(this.folder);
    this.quern = new Quern(this.server);
  }

  /** Fills a table of both engines with generated rows. */
  async fill(table: BenchTable, rows: number): Promise<void> {
    const path = await generateFile(table, rows, this.workspace);
    await this.duckdb.load(table, path);
    await this.quern.load(table, path);
  }

  async runners(): Promise<{ theirs: Run; own: Run }> {
    return { theirs: await this.duckdb.newRunner(), own: await this.quern.newRunner() };
  }

  expectSame(what: string, theirs: unknown, own: unknown): void {
    if (String(theirs) === String(own)) return;
    console.log(`  WRONG: ${what}: DuckDB has ${theirs}, and Quern ${own}`);
    this.allRight = false;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.duckdb.stop();
    await this.quern.stop();
    rmSync(this.folder, { recursive: true });
  }
}
