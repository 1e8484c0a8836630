// Clients that keep a cluster busy, and judge all that it tells them.
import { Readable } from 'node:stream';
import { isDeepStrictEqual } from 'node:util';
import type { Connection as CallbackConnection } from 'mysql2';
import type { Connection, QueryError } from 'mysql2/promise';
import type { Contents, Step, Writer } from '../../kills/writers.ts';
import type { Choices } from '../../random/choices.ts';
import type { Question } from './questions.ts';

const WRITE_CONFLICT = 1213;

/** A statement's error, with whether rows had come before it. Any other exception fails the test. */
export class Interruption extends Error {
  override readonly cause: QueryError;
  readonly hadRows: boolean;

  constructor(statement: string, cause: QueryError, hadRows: boolean) {
    super(`${statement} failed with ${cause.errno}: ${cause.message}`);
    this.cause = cause;
    this.hadRows = hadRows;
  }
}

export interface Client {
  /** One query or commit. */
  step(sql: Connection): Promise<void>;
  /** Compares the database with what this client was told. */
  check?(sql: Connection): Promise<void>;
}

/** mysql2 doesn't mark as fatal its refusal to use a connection that has closed. */
export const isDisconnection = (error: QueryError): boolean => error.fatal || error.errno === undefined;

export const isInDoubt = (error: QueryError): boolean => error.message.includes('may or may not');

export function readingClient(questions: readonly Question[], choices: Choices): Client {
  return {
    async step(sql) {
      const { sql: text, answer } = choices.pick(questions);
      const [rows, error] = await rowsUntilError(sql, text);
      // Also the rows that come before an error must be right.
      const wrong = rows.findIndex((row, index) => !isDeepStrictEqual(row, answer[index]));
      if (wrong >= 0) throw new Error(`Row ${wrong} is ${rows[wrong]}, not ${answer[wrong]}: ${text}`);
      if (error) throw new Interruption(text, error, rows.length > 0);
      if (rows.length < answer.length) throw new Error(`Only ${rows.length} of ${answer.length} rows came: ${text}`);
    },
  };
}

/** The promise interface would drop the rows. */
async function rowsUntilError(sql: Connection, text: string): Promise<[unknown[], QueryError?]> {
  const { connection } = sql as unknown as { connection: CallbackConnection };
  const rows: unknown[] = [];
  const { promise, resolve } = Promise.withResolvers<QueryError | undefined>();
  connection.on('error', resolve);
  connection
    .query(text)
    .on('result', (row) => rows.push(row))
    .on('error', resolve)
    .on('end', () => resolve(undefined));
  return [rows, await promise.finally(() => connection.off('error', resolve))];
}

export function writingClient(writer: Writer): Client {
  const acknowledged: Contents = new Map();
  /** A commit that got no answer, or the answer that its outcome is unknown. Any other error promises no change. */
  let doubtful: Step | undefined;
  return {
    async step(sql) {
      const step = writer.next(acknowledged);
      const infileStreamFactory = () => Readable.from([Buffer.from(step.upload ?? '')]);
      for (const [index, statement] of step.statements.entries()) {
        const error = await sql.query({ sql: statement, infileStreamFactory }).then(
          () => undefined,
          (error: QueryError) => error,
        );
        if (!error) continue;
        if (error.errno === WRITE_CONFLICT) return;
        const isUnknown = isDisconnection(error) || isInDoubt(error);
        if (isUnknown && index === step.statements.length - 1) doubtful = step;
        throw new Interruption(statement, error, false);
      }
      step.apply?.(acknowledged);
    },
    async check(sql) {
      const found = await writer.read(sql).catch((error) => {
        throw new Interruption('A check', error, true);
      });
      const context = doubtful ? `, with or without ${doubtful.statements.join('; ')}` : '';
      if (doubtful && differences(found, acknowledged).length > 0) doubtful.apply?.(acknowledged);
      doubtful = undefined;
      const wrong = differences(found, acknowledged);
      if (wrong.length > 0) throw new Error(`${wrong.length} differences${context}: ${wrong.slice(0, 5).join('; ')}`);
    },
  };
}

function differences(found: Contents, expected: Contents): string[] {
  return [...new Set([...found.keys(), ...expected.keys()])]
    .filter((key) => found.get(key) !== expected.get(key))
    .map((key) => `${key} is ${found.get(key)}, not ${expected.get(key)}`);
}
