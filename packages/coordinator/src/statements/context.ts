import type { Catalog, Snapshot } from '@quern/catalog';
import {
  type DataFile,
  type FileFormat,
  type Literal,
  QuernError,
  suggestion,
  type Table,
  type View,
} from '@quern/core';
import { describeFile } from '@quern/formats';
import type { SessionContext } from '@quern/functions';
import type { Reply } from '@quern/mysql';
import type { BindContext } from '@quern/planner';
import type { TableName, VariableScope } from '@quern/sql';
import type { Logger } from 'pino';
import type { Cluster } from '../cluster/index.ts';
import type { Uploads } from '../files/uploads.ts';
import type { SessionState } from '../session-state.ts';
import type { SessionVariables } from '../variables/session-variables.ts';
import { SERVER_VERSION } from '../variables/system-variables.ts';
import type { TableTurns } from './table-changes.ts';

/** What all sessions share. */
export interface Services {
  readonly catalog: Catalog;
  readonly cluster: Cluster;
  readonly logger: Logger;
  readonly uploads: Uploads;
  readonly turns: TableTurns;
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
  /** Tables outside the catalog, which hide those in it. */
  private readonly privateTables: readonly Table[];

  constructor(
    services: Services,
    state: SessionState,
    snapshot: Snapshot,
    reply: Reply,
    session?: SessionContext,
    privateTables = state.temporaryTables,
  ) {
    this.services = services;
    this.state = state;
    this.snapshot = snapshot;
    this.reply = reply;
    this.queryId = services.catalog.newQueryId();
    this.privateTables = privateTables;
    this.session = session ?? {
      database: state.database,
      user: `${state.client.user}@${state.client.host}`,
      connectionId: state.client.connectionId,
      serverVersion: SERVER_VERSION,
      nowMicros: BigInt(Date.now()) * 1000n,
      timeZone: state.variables.timeZone,
      collation: state.variables.collation,
    };
  }

  /** A context for a part of the statement, which can run a query of its own. The tables hide any of their names. */
  nested(session: Partial<SessionContext> = {}, tables: readonly Table[] = []): StatementContext {
    return this.derive(session, [...tables, ...this.privateTables]);
  }

  /** A view means the same to every session. */
  withinView({ defaultDatabase, collation }: View): StatementContext {
    return this.derive({ database: defaultDatabase, collation }, []);
  }

  /** The database that a statement names, or else the current one. */
  databaseOr(named: string | undefined): string {
    const database = named ?? this.session.database;
    if (database === undefined) throw new QuernError('noDatabaseSelected', 'No database selected');
    return database;
  }

  temporaryTable(database: string, name: string): Table | undefined {
    return this.privateTables.find((table) => table.name === name && table.database === database);
  }

  table(database: string, name: string): Table {
    const table = this.temporaryTable(database, name) ?? this.snapshot.table(database, name);
    if (table) return table;
    if (this.view(database, name)) throw new QuernError('wrongObject', `'${database}.${name}' is not BASE TABLE`);
    const hint = suggestion(name, this.tableNames(database));
    throw new QuernError('unknownTable', `Table '${database}.${name}' doesn't exist${hint}`);
  }

  view(database: string, name: string): View | undefined {
    return this.temporaryTable(database, name) ? undefined : this.snapshot.view(database, name);
  }

  tableNamed({ database, name }: TableName): Table {
    return this.table(this.databaseOr(database), name);
  }

  viewNamed({ database, name }: TableName): View | undefined {
    return this.view(this.databaseOr(database), name);
  }

  variable(name: string, scope: VariableScope): Literal {
    return (scope === 'user' ? this.state.variables : this.variables).read(name, scope);
  }

  get variables(): SessionVariables {
    const { database, variables } = this.state;
    return variables.inDatabase(database === undefined ? undefined : this.snapshot.contents.get(database)?.collation);
  }

  async describeFile(name: string, local: boolean, format: FileFormat): Promise<DataFile> {
    const { uploads, resolveImport } = this.services;
    const path = await (local ? uploads.save(this.queryId, this.reply.requestFile(name)) : resolveImport(name));
    return describeFile(path, name, format);
  }

  private tableNames(database: string): string[] {
    const temporary = this.privateTables.filter((table) => table.database === database);
    return [...temporary, ...this.snapshot.tables(database), ...this.snapshot.views(database)].map(({ name }) => name);
  }

  private derive(session: Partial<SessionContext>, tables: readonly Table[]): StatementContext {
    const { services, state, snapshot, reply } = this;
    return new StatementContext(services, state, snapshot, reply, { ...this.session, ...session }, tables);
  }
}
