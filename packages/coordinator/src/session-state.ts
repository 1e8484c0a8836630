import type { Catalog, Snapshot } from '@quern/catalog';
import { QuernError, type Table } from '@quern/core';
import type { Client } from '@quern/mysql';
import { SessionVariables } from './variables/session-variables.ts';

export interface Warning {
  readonly level: 'Note' | 'Warning' | 'Error';
  readonly error: QuernError;
}

export interface PreparedStatement {
  /** Its text, cut at each placeholder. */
  readonly pieces: readonly Buffer[];
  /** The current one when it was prepared. */
  readonly database: string | undefined;
}

/** What a session keeps from one statement to the next. */
export interface SessionState {
  readonly client: Client;
  database: string | undefined;
  variables: SessionVariables;
  /** Those of the last statement other than SHOW WARNINGS. */
  warnings: Warning[];
  /** Their segments are never committed, so after a crash the next start removes them. */
  temporaryTables: readonly Table[];
  /** By name, in lower case. */
  readonly preparedStatements: Map<string, PreparedStatement>;
}

export const newSessionState = (client: Client, database?: string): SessionState => ({
  client,
  database,
  variables: new SessionVariables(),
  warnings: [],
  temporaryTables: [],
  preparedStatements: new Map(),
});

/** Never rejects. */
export function dropTemporaryTables(tables: readonly Table[], state: SessionState, catalog: Catalog): Promise<void> {
  state.temporaryTables = state.temporaryTables.filter((table) => !tables.includes(table));
  return catalog.removeUnlogged(tables.flatMap((table) => table.segments));
}

export function knownDatabase(snapshot: Snapshot, name: string): string {
  if (!snapshot.contents.has(name)) throw new QuernError('unknownDatabase', `Unknown database '${name}'`);
  return name;
}
