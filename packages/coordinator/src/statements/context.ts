import type { Catalog, Snapshot } from '@quern/catalog';
import { type DataFile, type FileFormat, type Literal, QuernError, type Table, type View } from '@quern/core';
import { describeFile } from '@quern/formats';
import type { SessionContext } from '@quern/functions';
import type { Reply } from '@quern/mysql';
import type { BindContext } from '@quern/planner';
import type { TableName, VariableScope } from '@quern/sql';
import type { Logger } from 'pino';
import type { Cluster } from '../cluster/index.ts';
import type { Uploads } from '../files/uploads.ts';
import type { SessionState } from '../session-state.ts';
import { SERVER_VERSION } from '../variables/system-variables.ts';

/** What all sessions share. */
export interface Services {
  readonly catalog: Catalog;
  readonly cluster: Cluster;
  readonly logger: Logger;
  readonly uploads: Uploads;
  resolveImport(name: string): Promise<string>;
}

/** All that one statement can see. The files of its snapshot stay until the statement ends. */
export class StatementContext implements BindContext {
  readonly services: Services;
  readonly state: SessionState;
  readonly snapshot: Snapshot;
  readonly reply: Reply;
  readonly queryId: string;
  readonly session: SessionContext;

  constructor(services: Services, state: SessionState, snapshot: Snapshot, reply: Reply) {
    this.services = services;
    this.state = state;
    this.snapshot = snapshot;
    this.reply = reply;
    this.queryId = services.catalog.newQueryId();
    this.session = {
      database: state.database,
      user: `${state.client.user}@${state.client.host}`,
      connectionId: state.client.connectionId,
      serverVersion: SERVER_VERSION,
      nowMicros: BigInt(Date.now()) * 1000n,
      timeZone: state.variables.timeZone,
      utcOffsetSeconds: state.variables.utcOffsetSeconds,
    };
  }

  /** The database that a statement names, or else the current one. */
  databaseOr(named: string | undefined): string {
    const database = named ?? this.state.database;
    if (database === undefined) throw new QuernError('noDatabaseSelected', 'No database selected');
    return database;
  }

  table(database: string, name: string): Table {
    const table = this.snapshot.table(database, name);
    if (table === undefined) throw new QuernError('unknownTable', `Table '${database}.${name}' doesn't exist`);
    return table;
  }

  view(database: string, name: string): View | undefined {
    return this.snapshot.view(database, name);
  }

  tableNamed({ database, name }: TableName): Table {
    return this.table(this.databaseOr(database), name);
  }

  variable(name: string, scope: VariableScope): Literal {
    return this.state.variables.read(name, scope);
  }

  async describeFile(name: string, local: boolean, format: FileFormat): Promise<DataFile> {
    const { uploads, resolveImport } = this.services;
    const path = await (local ? uploads.save(this.queryId, this.reply.requestFile(name)) : resolveImport(name));
    return describeFile(path, name, format);
  }
}
