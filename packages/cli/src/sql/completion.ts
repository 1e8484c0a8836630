// What Tab offers. The server is asked each time, so the names are never stale.
import type { CompleterResult } from 'node:readline';
import { RESERVED } from '@quern/sql';
import type { Connection, RowDataPacket } from 'mysql2/promise';
import { quoteName } from '../connection.ts';
import { printable } from '../printable.ts';
import type { Session } from './session.ts';
import { tokensOf } from './statements.ts';

/** The keyboard is not read while an answer is awaited. */
const TIMEOUT_MS = 3000;
const KEYWORDS = [
  ...RESERVED,
  ...`ADD ANALYZE AUTO_INCREMENT BEGIN BIGINT BLOB BOOLEAN CAST CHAR COLUMN COLUMNS COMMENT COMMIT DATA DATABASE
    DATABASES DATE DATETIME DECIMAL DOUBLE DUPLICATE END ENUM FLOAT FOLLOWING FORMAT FULL GRANT GRANTS IDENTIFIED
    INFILE INT JSON KILL LOCAL MODIFY OFFSET OUTFILE PRECEDING PROCESSLIST RECURSIVE RENAME REVOKE ROLLBACK ROLLUP ROWS
    SAVEPOINT SMALLINT START STATUS TABLES TEMPORARY TEXT TIME TIMESTAMP TINYINT TRANSACTION TRUNCATE UNBOUNDED UNDROP
    UNSIGNED USER VARCHAR VARIABLES VIEW WARNINGS`.split(/\s+/),
];
const BEFORE_TABLE = ['FROM', 'JOIN', 'INTO', 'UPDATE', 'TABLE', 'DESCRIBE', 'TRUNCATE', 'VIEW'];
const BEFORE_DATABASE = ['USE', 'DATABASE'];
const PARTIAL_NAME = /(?:`[^`]*|[\p{L}\p{N}_$]*)$/u;
const PARTIAL_WORD = /[\p{L}\p{N}_$]*$/u;
const BARE_NAME = /^[\p{L}_$][\p{L}\p{N}_$]*$/u;

interface Place {
  /** The last word or symbol before the name. */
  readonly after: string | undefined;
  /** The database, table or alias before a dot. */
  readonly qualifier: string | undefined;
  /** All of the statement's, also those beyond the cursor. */
  readonly names: readonly string[];
  readonly database: string;
}

interface Offer {
  readonly names: readonly string[];
  /** Keywords and functions, which are never quoted. */
  readonly words?: readonly string[];
}

async function offerAt({ after = '', qualifier, names, database }: Place, connection: Connection): Promise<Offer> {
  const list = async (sql: string, ...values: unknown[]): Promise<string[]> => {
    const [rows] = await connection.query<RowDataPacket[]>({ sql, values, rowsAsArray: true, timeout: TIMEOUT_MS });
    return rows.map((row) => row[0]);
  };
  const tablesIn = (schema: string) =>
    list('SELECT table_name FROM information_schema.tables WHERE table_schema = ?', schema);
  const columnsOf = (tables: readonly string[]) =>
    list(
      'SELECT column_name FROM information_schema.columns WHERE table_schema IN (?) AND table_name IN (?)',
      [database, ...names],
      ['', ...tables],
    );
  if (qualifier !== undefined) {
    const aliased = names.filter((_, index) => names[index + 1] === qualifier);
    const tables = await tablesIn(qualifier);
    if (tables.length > 0) return { names: tables };
    const columns = await columnsOf([qualifier]);
    return { names: columns.length > 0 ? columns : await columnsOf(aliased) };
  }
  if (BEFORE_DATABASE.includes(after)) return { names: await list('SHOW DATABASES') };
  const tables = await tablesIn(database);
  if (BEFORE_TABLE.includes(after)) return { names: [...tables, ...(await list('SHOW DATABASES'))] };
  if (after === ';') return { names: [], words: KEYWORDS };
  const columns = await columnsOf(names);
  return {
    names: [...(columns.length > 0 ? columns : await columnsOf(tables)), ...tables],
    words: [...KEYWORDS, ...(await list('SELECT name FROM mysql.help_topic'))],
  };
}

/** `before` is the statement up to the cursor, and `whole` is all of it. */
export async function complete(session: Session, before: string, whole: string): Promise<CompleterResult> {
  const tokens = [...tokensOf(Buffer.from(before))];
  const isQuoted = Buffer.from(before).includes('`', tokens.at(-1)?.end);
  const [partial = ''] = (isQuoted ? PARTIAL_NAME : PARTIAL_WORD).exec(before) ?? [];
  const [last, secondLast] = [...tokensOf(Buffer.from(before.slice(0, before.length - partial.length)))].reverse();
  const place = {
    after: last?.key ?? ';',
    qualifier: last?.key === '.' ? secondLast?.text : undefined,
    names: [...tokensOf(Buffer.from(whole))].filter(({ key, text }) => text && key !== 'AS').map(({ text }) => text),
    database: session.database ?? '',
  };
  const { names, words = [] } = await session
    .aside((connection) => offerAt(place, connection))
    .catch((): Offer => ({ names: [], words: KEYWORDS }));
  const start = partial.slice(Number(isQuoted)).toLowerCase();
  const fits = (name: string): boolean => name.toLowerCase().startsWith(start) && printable(name) === name;
  const needsQuotes = (name: string): boolean => isQuoted || !BARE_NAME.test(name) || RESERVED.has(name.toUpperCase());
  const fitting = names.filter(fits).map((name) => (needsQuotes(name) ? quoteName(name) : name));
  // With nothing typed, hundreds of keywords would bury the names.
  if (!isQuoted && (start !== '' || fitting.length === 0))
    fitting.push(...words.filter(fits).map((word) => (/[a-z]/.test(partial) ? word.toLowerCase() : word)));
  return [[...new Set(fitting)].sort(), partial];
}
