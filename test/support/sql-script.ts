// Reads, runs and prints the scripts in test/sql, whose README describes the format.
import { isUtf8 } from 'node:buffer';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Connection, ConnectionOptions, RowDataPacket } from 'mysql2/promise';

const FOLDER = fileURLToPath(new URL('../sql', import.meta.url));
const ANSWER_PREFIX = '#> ';
const ENTRY = /((?:(?:--.*)?\n)*)([\s\S]*?);\n((?:#>.*\n)*)/y;
const MARKS = ['quern', 'differs', 'columns', 'find'];

export interface Entry {
  /** The blank lines and comments above the statement. */
  readonly preamble: string;
  readonly sql: string;
  readonly answer: readonly string[];
}

export const scriptNames = readdirSync(FOLDER, { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.sql'))
  .sort();

export const scriptPath = (name: string): string => join(FOLDER, name);

export function parseScript(text: string): Entry[] {
  const entries: Entry[] = [];
  for (ENTRY.lastIndex = 0; ENTRY.lastIndex < text.length; ) {
    const match = ENTRY.exec(text);
    if (!match) throw new Error(`Statement ${entries.length + 1} lacks its semicolon`);
    const [, preamble, sql, answer] = match;
    for (const [, mark] of preamble.matchAll(/^-- @(\w*)/gm)) {
      if (!MARKS.includes(mark)) throw new Error(`Unknown mark @${mark}`);
    }
    const lines = answer.split('\n').slice(0, -1);
    entries.push({ preamble, sql, answer: lines.map((line) => line.slice(ANSWER_PREFIX.length)) });
  }
  return entries;
}

export const readScript = (name: string): Entry[] => parseScript(readFileSync(scriptPath(name), 'utf8'));

export const printScript = (entries: readonly Entry[]): string =>
  entries
    .map(
      ({ preamble, sql, answer }) =>
        `${preamble}${sql};\n${answer.map((line) => `${ANSWER_PREFIX}${line}\n`).join('')}`,
    )
    .join('');

/** The rest of each line above the statement that has this mark. */
export const marked = ({ preamble }: Entry, mark: string): string[] =>
  [...preamble.matchAll(new RegExp(`^-- @${mark} ?(.*)`, 'gm'))].map(([, rest]) => rest);

/** Cells arrive as the bytes that the server sent. */
export const SCRIPT_CONNECTION: ConnectionOptions = { charset: 'utf8mb4_bin', rowsAsArray: true, typeCast: false };

function printCell(cell: Buffer | null): string {
  if (cell === null) return 'NULL';
  const text = cell.toString();
  if (!isUtf8(cell) || /\p{Cc}/u.test(text)) return `0x${cell.toString('hex').toUpperCase()}`;
  return /^$|^NULL$|^ | $|\|/.test(text) ? `'${text}'` : text;
}

function hasOuterOrder(sql: string): boolean {
  const flatter = sql.replace(/\([^()]*\)/g, '');
  return flatter === sql ? /\bORDER BY\b/.test(sql) : hasOuterOrder(flatter);
}

function printPlan(entry: Entry, lines: readonly string[]): readonly string[] {
  const sought = marked(entry, 'find');
  if (sought.length === 0) return lines;
  return sought.map((text) => `${lines.some((line) => line.includes(text)) ? 'found' : 'absent'}: ${text}`);
}

async function printResult(entry: Entry, connection: Connection): Promise<readonly string[]> {
  const [rows, fields] = await connection.query<RowDataPacket[][]>(entry.sql);
  if (!Array.isArray(rows)) {
    const { affectedRows } = rows;
    if (entry.sql.startsWith('UPDATE')) return [rows.info.replace(/ +Warnings.*/, '')];
    if (entry.sql.startsWith('DELETE')) return [`${affectedRows} deleted`];
    return entry.sql.startsWith('INSERT') ? [`${affectedRows} inserted`] : [];
  }
  if (entry.sql.startsWith('EXPLAIN')) return printPlan(entry, rows.map(String));
  const lines = rows.map((row) => Object.values(row).map(printCell).join(' | '));
  if (!hasOuterOrder(entry.sql)) lines.sort();
  const heading = marked(entry, 'columns').map(() => `columns: ${fields.map(({ name }) => name).join(' | ')}`);
  return [...heading, ...(lines.length > 0 ? lines : ['(no rows)'])];
}

async function answerOf(entry: Entry, connection: Connection): Promise<readonly string[]> {
  try {
    return await printResult(entry, connection);
  } catch (error) {
    if (!(error instanceof Error && 'sqlState' in error && 'errno' in error)) throw error;
    return `ERROR ${error.errno} (${error.sqlState}): ${error.message}`.split('\n');
  }
}

/** Gives the entries with the server's answers. The script starts in an empty database named `script`. */
export async function runScript(entries: readonly Entry[], connection: Connection): Promise<Entry[]> {
  for (const sql of ['DROP DATABASE IF EXISTS script', 'CREATE DATABASE script', 'USE script']) {
    await connection.query(sql);
  }
  const answered: Entry[] = [];
  for (const entry of entries) answered.push({ ...entry, answer: await answerOf(entry, connection) });
  return answered;
}
