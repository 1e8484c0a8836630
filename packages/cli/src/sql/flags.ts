import { CONNECTION_FLAGS, type ConnectionFlags, USUAL_DATABASE } from '../connection-flags.ts';
import { flag, oneOf, someText, text } from '../flag-values.ts';

export const OUTPUT_FORMATS = ['table', 'vertical', 'csv', 'spreadsheet', 'json', 'jsonl'] as const;

export type OutputFormat = (typeof OUTPUT_FORMATS)[number];

export interface SqlFlags extends ConnectionFlags {
  readonly database?: string;
  readonly execute?: string;
  readonly format?: OutputFormat;
  readonly historyFile?: string;
}

export const SQL_FLAGS = [
  flag('-e, --execute <statements>', 'run these and exit, as the argument does', text),
  flag(
    '-f, --format <name>',
    `${OUTPUT_FORMATS.join(', ')} (default: table on a terminal, otherwise csv)`,
    oneOf(...OUTPUT_FORMATS),
  ),
  flag('-D, --database <name>', `the database to start in (default: ${USUAL_DATABASE}, if it exists)`, someText),
  ...CONNECTION_FLAGS,
  flag('--history-file <file>', 'where typed statements are kept (default: ~/.quern_history)', someText),
];
