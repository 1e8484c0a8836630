import { FORMAT_NAMES, MAX_ERRORS } from '@quern/core';
import { Option } from 'commander';
import { flag, host, oneOf, port, secretFile, someText, text, wholeNumber, yesOrNo } from './flag-values.ts';

export interface LoadFlags extends Readonly<Record<string, string | number | boolean | undefined>> {
  readonly host: string;
  readonly port: number;
  readonly user: string;
  /** The file's contents. */
  readonly passwordFile?: string;
  readonly tls?: boolean;
  readonly tlsCa?: string;
  readonly database: string;
  readonly table?: string;
  readonly duplicates?: 'ignore' | 'replace';
  readonly label?: string;
  readonly maxErrors?: number;
}

const count = wholeNumber(0, Number.MAX_SAFE_INTEGER);

/** Each is the SQL option of the same name. */
export const READING_FLAGS = [
  flag('--format <name>', `${FORMAT_NAMES.join(', ')} (default: by the extension)`, oneOf(...FORMAT_NAMES)),
  flag('--delimiter <text>', 'what separates fields (default: detected)', text),
  flag('--quote <character>', 'what encloses fields; empty for nothing', text),
  flag('--header <yes|no>', 'whether the first row names the columns (default: detected)', yesOrNo),
  flag('--footer <yes|no>', 'whether the last row holds totals, and is left out', yesOrNo),
  flag('--skip-lines <count>', 'lines to pass over at the start', count),
  flag('--character-set <name>', 'of a text file that is not UTF-8, such as latin1', text),
  flag('--null-text <text>', 'what stands for NULL', text),
  flag('--date-order <order>', 'dmy, mdy or ymd, for dates such as 03/04/2024', oneOf('dmy', 'mdy', 'ymd')),
  flag('--decimal-separator <character>', 'a point or a comma, for numbers such as 1.234', oneOf('.', ',')),
  new Option('--keep-empty-rows', 'load rows whose fields are all empty'),
  flag(
    '--max-errors <count>',
    'bad rows to set aside in the table TABLE_rejects before the load fails',
    wholeNumber(0, MAX_ERRORS),
  ),
];

export const LOAD_FLAGS = [
  flag('--host <address>', "the server's address", host, '127.0.0.1'),
  flag('--port <port>', "the server's MySQL port", port, '3307'),
  flag('--user <name>', 'the account', text, 'root'),
  flag('--password-file <file>', "holds the account's password", secretFile),
  flag('--tls <yes|no>', 'whether to encrypt (default: beyond loopback, or if the server requires it)', yesOrNo),
  flag('--tls-ca <file>', "the PEM authority by which to verify the server's certificate and name", text),
  flag('--database <name>', 'it is created if need be', someText, 'quern'),
  flag('--table <name>', "it is created if need be (default: the file's name)", someText),
  flag('--duplicates <action>', 'ignore or replace rows whose key is taken', oneOf('ignore', 'replace')),
  flag('--label <text>', 'a load with this label commits only once', someText),
  new Option('--all-text', "make every column of a new table text, and don't infer types"),
  ...READING_FLAGS,
];
