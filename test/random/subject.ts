// A Quern server under test.
import { type Connection, type RowDataPacket, Types } from 'mysql2/promise';
import { startTestServer, type TestServer } from '../support/server.ts';
import { type Query, statementOf } from './queries.ts';
import type { Table } from './tables.ts';
import { canonical, literalSql, type Row } from './terms.ts';

export interface Settings {
  readonly disabled: readonly string[];
  readonly implementation: string;
  readonly spillThreshold?: number;
}

export const DEFAULTS: Settings = { disabled: [], implementation: '' };

/** Loads of fewer rows go through INSERT. */
const MIN_FILE_ROWS = 20;
const TIMEOUT_MS = 20_000;

export class Subject {
  readonly name: string;
  private readonly server: TestServer;
  private readonly connection: Connection;

  private constructor(name: string, server: TestServer, connection: Connection) {
    this.name = name;
    this.server = server;
    this.connection = connection;
  }

  static async start(workers: number, importDir: string): Promise<Subject> {
    const server = await startTestServer({ workers, importDir });
    const connection = await server.connect();
    await connection.query('CREATE DATABASE random_queries');
    await connection.query('USE random_queries');
    return new Subject(workers > 0 ? `${workers} workers` : 'one process', server, connection);
  }

  async create({ quern: name, columns }: Table): Promise<void> {
    const definitions = columns.map(
      ({ quern, declaration, nullable }) => `${quern} ${declaration.quern}${nullable ? '' : ' NOT NULL'}`,
    );
    await this.connection.query(`DROP TABLE IF EXISTS ${name}`);
    await this.connection.query(`CREATE TABLE ${name} (${definitions})`);
  }

  /** The Parquet file at `path` holds the same rows. */
  async insert({ quern: name, columns }: Table, rows: readonly Row[], path: string): Promise<void> {
    const tuple = (row: Row): string => `(${row.map((value, at) => literalSql(columns[at].family, value).quern)})`;
    await this.connection.query(
      rows.length < MIN_FILE_ROWS
        ? `INSERT INTO ${name} VALUES ${rows.map(tuple)}`
        : `LOAD DATA INFILE '${path}' INTO TABLE ${name} FORMAT PARQUET`,
    );
  }

  async answer(query: Query, settings: Settings): Promise<Row[]> {
    const [rows, fields] = await this.run(statementOf(query).quern, settings);
    const textOf = (value: Buffer, at: number): string => {
      const { family } = query.columns[at];
      if (family === 'bytes') return value.toString('hex').toUpperCase();
      const text = value.toString();
      return canonical(family, fields[at].columnType === Types.FLOAT ? String(Math.fround(Number(text))) : text);
    };
    return rows.map((row) => row.map((value: Buffer | null, at: number) => value && textOf(value, at)));
  }

  async rulesIn(query: Query): Promise<string[]> {
    const plan = await this.explain('EXPLAIN', query, DEFAULTS);
    return plan.slice(plan.lastIndexOf('Rules applied')).split(/[:,] /);
  }

  /** The engine's counters that the query moves. */
  async countersIn(query: Query, settings: Settings): Promise<string[]> {
    const report = await this.explain('EXPLAIN ANALYZE', query, settings);
    return [...report.matchAll(/; ([^;:\n]+): [1-9]/g)].map(([, name]) => name);
  }

  async plansOtherwiseWithout(optimization: string, query: Query): Promise<boolean> {
    const plan = await this.explain('EXPLAIN', query, DEFAULTS);
    return plan !== (await this.explain('EXPLAIN', query, { ...DEFAULTS, disabled: [optimization] }));
  }

  close(): Promise<void> {
    return this.server.close();
  }

  private async explain(command: string, query: Query, settings: Settings): Promise<string> {
    const [rows] = await this.run(`${command} ${statementOf(query).quern}`, settings);
    return rows.join('\n');
  }

  private async run(sql: string, settings: Settings) {
    await this.connection.query(setStatement(settings));
    return this.connection.query<RowDataPacket[]>({ sql, rowsAsArray: true, typeCast: false, timeout: TIMEOUT_MS });
  }
}

export const setStatement = ({ disabled, implementation, spillThreshold }: Settings): string =>
  `SET disabled_optimizations = '${disabled}', function_implementation = '${implementation}', ` +
  `spill_threshold = ${spillThreshold ?? 'DEFAULT'}`;
