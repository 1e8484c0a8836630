// A connection whose results stream, whose statement can be cancelled, and which can be opened again once it is lost.
import type { Connection, FieldPacket, QueryError, QueryOptions, ResultSetHeader } from 'mysql2';
import type { Connection as PromiseConnection } from 'mysql2/promise';
import { connectToServer, quoteName } from '../connection.ts';
import type { ConnectionFlags } from '../connection-flags.ts';
import { type Column, columnOf, type Row } from './result.ts';

export interface Receiver {
  columns(columns: readonly Column[]): void;
  /** No more rows are read from the server until a promise that it returns has resolved. */
  row(row: Row): Promise<unknown> | undefined;
}

/** The driver's types leave out what the server reports of the session. */
type Outcome = ResultSetHeader & { readonly stateChanges?: { readonly schema: string | null } };

const RAW_ROWS = { rowsAsArray: true, typeCast: (field) => field.string('latin1') } satisfies Partial<QueryOptions>;

export class Session {
  database: string | undefined;
  /** Is told when the connection goes between two statements. */
  onLost: ((error: Error) => void) | undefined;
  private readonly login: ConnectionFlags;
  private connection: Connection | undefined;
  private failStatement: ((error: Error) => void) | undefined;

  constructor(connection: Connection, login: ConnectionFlags) {
    this.login = login;
    this.adopt(connection);
  }

  get isConnected(): boolean {
    return this.connection !== undefined;
  }

  async reconnect(): Promise<void> {
    this.adopt(await connectToServer(this.login));
    const { database } = this;
    this.database = undefined;
    if (database !== undefined) await this.use(database);
  }

  async use(database: string): Promise<void> {
    await this.run({ sql: `USE ${quoteName(database)}` }, { columns() {}, row() {} });
  }

  /** Gives the outcome of a statement that has no rows. */
  async run(request: QueryOptions, receiver: Receiver): Promise<ResultSetHeader | undefined> {
    const { connection } = this;
    if (!connection) throw new Error('The connection to the server was lost');
    const { promise, resolve, reject } = Promise.withResolvers<Outcome | undefined>();
    this.failStatement = reject;
    const resume = (): void => connection.resume();
    connection
      .query({ ...request, ...RAW_ROWS })
      .on('fields', (fields?: FieldPacket[]) => fields && receiver.columns(fields.map(columnOf)))
      .on('result', (result: Outcome | Row) => {
        if ('affectedRows' in result) return resolve(result);
        if (receiver.row(result)?.then(resume, resume)) connection.pause();
      })
      .on('error', reject)
      .on('end', () => resolve(undefined));
    const outcome = await promise.finally(() => {
      this.failStatement = undefined;
    });
    this.database = (outcome?.stateChanges?.schema ?? this.database) || undefined;
    return outcome;
  }

  /** Works on a connection of its own, which leaves this one's statement, transaction and warnings alone. */
  async aside<Result>(work: (connection: PromiseConnection) => Promise<Result>): Promise<Result> {
    const connection = await connectToServer(this.login);
    return work(connection.promise()).finally(() => connection.destroy());
  }

  async cancel(): Promise<void> {
    const id = this.connection?.threadId;
    if (id !== undefined && this.failStatement) await this.aside((other) => other.query(`KILL QUERY ${id}`));
  }

  /** A statement that is still running fails, and the server stops it. */
  close(): void {
    this.connection?.destroy();
    this.connection = undefined;
    this.failStatement?.(new Error('The connection was closed'));
  }

  private adopt(connection: Connection): void {
    this.connection = connection;
    connection.on('error', ({ code, message }: QueryError) => {
      if (this.connection !== connection) return;
      const reason = code === 'PROTOCOL_CONNECTION_LOST' ? '' : `: ${message}`;
      const error = new Error(`The connection to the server was lost${reason}`);
      (this.failStatement ?? this.onLost)?.(error);
      this.close();
    });
  }
}
