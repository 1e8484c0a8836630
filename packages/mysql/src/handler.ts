// What the protocol needs from the database behind it. Whatever a method throws reaches the client as an error.
import type { AuthMethod, Chunk, Index, QuernError, SqlType, TableColumn } from '@quern/core';
import type { Parameter } from '@quern/sql';

export interface Origin extends TableColumn {
  readonly database: string;
  readonly table: string;
  /** What the query calls the table. */
  readonly alias?: string;
  readonly indexes?: readonly Index[];
}

export interface ColumnDefinition {
  readonly name: string;
  readonly type: SqlType;
  /** Set where the values are those of a table's column. */
  readonly origin?: Origin;
}

export interface ListedColumn extends ColumnDefinition {
  readonly defaultText: string | null;
}

/** A statement's line to its client. One that never calls `beginResult` is answered with OK. */
export interface Reply {
  /** Aborted when the client goes away or the server closes. */
  readonly signal: AbortSignal;
  readonly hasResult: boolean;
  beginResult(columns: readonly ColumnDefinition[]): void;
  /** Resolves when the client is ready for more. The chunk must stay unchanged until then. */
  sendRows(chunk: Chunk, signal?: AbortSignal): Promise<void>;
  /** Asks the client for one of its files. The client sends no faster than the pieces are taken. */
  requestFile(name: string, signal?: AbortSignal): AsyncIterable<Uint8Array>;
}

export interface Outcome {
  readonly affectedRows?: number;
  readonly lastInsertId?: bigint;
  /** Whether the connection closes after the reply. */
  readonly disconnects?: boolean;
  /** A line that interactive clients print. */
  readonly info?: string;
}

/** How long the server waits for a client. */
export interface Timeouts {
  /** For its next command. */
  readonly idleMs: number;
  /** For more of a command or a file. */
  readonly readMs: number;
  /** For it to take more of a result. */
  readonly writeMs: number;
}

export interface PreparedStatement {
  readonly parameterCount: number;
  execute(parameters: readonly Parameter[], reply: Reply): Promise<Outcome>;
  /** Called once, and before its session is reset or closed. */
  close(): void;
}

export interface ClientSession {
  /** Whether the client opened as latin1 or ASCII, and has not asked for UTF-8 since. */
  readonly isLatin1: boolean;
  readonly database: string | undefined;
  readonly timeouts: Timeouts;
  readonly autocommit: boolean;
  readonly isInTransaction: boolean;
  readonly warningCount: number;
  /** The statement comes as bytes, since its string literals need not be UTF-8. */
  query(sql: Buffer, reply: Reply): Promise<Outcome>;
  /** The columns are as far as they are known without the parameters. Each result describes its own. */
  prepare(
    sql: Buffer,
    signal: AbortSignal,
  ): Promise<PreparedStatement & { readonly columns: readonly ColumnDefinition[] }>;
  columnsOf(table: string, pattern: string, signal: AbortSignal): Promise<readonly ListedColumn[]>;
  /** The line that `mysqladmin status` prints. */
  statistics(): string;
  useDatabase(name: string): void;
  /** Forgets all but the user and the current database. */
  reset(): void;
  /** Called once, when the client has gone and its last statement has settled. */
  close(): void;
}

/** A client that wants to log in. */
export interface Applicant {
  readonly user: string;
  readonly host: string;
  readonly isSecure: boolean;
}

export interface Identity {
  readonly accountId: string;
  /** Whether it may take the place that is kept beyond the limit on connections. */
  readonly isAdministrator: boolean;
}

/** What an applicant's password is checked against. One without an account gets them too, and is never admitted. */
export interface Credentials {
  readonly method: AuthMethod;
  readonly hasPassword: boolean;
  /** The `digestOf` the password under each method, where it is known. That of the older, if it is `method`, always is. */
  readonly digests: Readonly<Partial<Record<AuthMethod, Buffer>>>;
  matches(password: Buffer): Promise<boolean>;
  /** Called once the password is proven. */
  admit(): Identity | undefined;
}

export interface Client {
  readonly accountId: string;
  readonly connectionId: number;
  readonly user: string;
  readonly host: string;
  /** Whether it wants an UPDATE to count the rows that it found, and not only those that it changed. */
  readonly foundRows: boolean;
  readonly isLatin1?: boolean;
  readonly port: number;
  readonly tls?: { readonly cipher: string; readonly version: string };
  /** Drops the connection, which aborts its statement's `Reply.signal`. */
  disconnect(): void;
  /** Where it has sent several statements at once, fails those that have not begun. */
  stopBatch?(reason: QuernError): void;
}

export interface Handler {
  readonly serverVersion: string;
  /** For the rows of cursors. */
  readonly tempDir: string;
  credentialsOf(applicant: Applicant): Credentials;
  openSession(client: Client): ClientSession;
}
