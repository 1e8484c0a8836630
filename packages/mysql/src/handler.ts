// What the protocol needs from the database behind it. Whatever a method throws reaches the client as an error.
import type { Chunk, SqlType } from '@quern/core';

export interface ColumnDefinition {
  readonly name: string;
  readonly type: SqlType;
  /** Set where the values are those of a table's column. */
  readonly origin?: { readonly database: string; readonly table: string; readonly name: string };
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

export interface ClientSession {
  readonly timeouts: Timeouts;
  readonly autocommit: boolean;
  readonly isInTransaction: boolean;
  readonly warningCount: number;
  /** The statement comes as bytes, since its string literals need not be UTF-8. */
  query(sql: Buffer, reply: Reply): Promise<Outcome>;
  useDatabase(name: string): void;
  /** Forgets all but the user and the current database. */
  reset(): void;
  /** Called once, when the client has gone and its last statement has settled. */
  close(): void;
}

export interface Client {
  readonly connectionId: number;
  readonly user: string;
  readonly host: string;
  /** Whether it wants an UPDATE to count the rows that it found, and not only those that it changed. */
  readonly foundRows: boolean;
  readonly port: number;
  readonly tls?: { readonly cipher: string; readonly version: string };
  /** Drops the connection, which aborts its statement's `Reply.signal`. */
  disconnect(): void;
}

export interface Handler {
  readonly serverVersion: string;
  /** Empty for an account without a password, and undefined where there is no such account. */
  passwordOf(user: string): string | undefined;
  openSession(client: Client): ClientSession;
}
