// What tests of stored data ask of a server.
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Connection, RowDataPacket } from 'mysql2/promise';
import type { TestServer } from './server.ts';

/** Connects to the database `test`, which it makes if need be. */
export async function connectToDatabase(server: TestServer): Promise<Connection> {
  const connection = await server.connect({ rowsAsArray: true, decimalNumbers: true, dateStrings: true });
  await connection.query('CREATE DATABASE IF NOT EXISTS test');
  await connection.query('USE test');
  return connection;
}

export async function rowsOf(connection: Connection, sql: string): Promise<unknown[][]> {
  const [rows] = await connection.query<RowDataPacket[][]>(sql);
  return rows;
}

/** Every file outside the catalog's folders and the import folder, finished or not. */
export async function dataFiles({ dataDir, importDir }: TestServer): Promise<string[]> {
  const entries = await readdir(dataDir, { recursive: true, withFileTypes: true });
  const ignored = [importDir, ...['log', 'checkpoints', 'history'].map((name) => join(dataDir, name))];
  return entries
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name))
    .filter((path) => !ignored.some((folder) => path.startsWith(folder)))
    .sort();
}
