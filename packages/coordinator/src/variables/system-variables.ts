// Every system variable: its first value, how it may be changed, and its documentation.
import { DEFAULT_COLLATION, IMPLEMENTATIONS, MAX_STRING_BYTES, notSupported } from '@quern/core';
import { checkTimeZone } from '@quern/functions';
import { DEFAULT_LIMITS } from '@quern/mysql';
import manifest from '../../../../package.json' with { type: 'json' };
import {
  CHARACTER_SET,
  only,
  type Parser,
  parseCharacterSet,
  parseCollation,
  parseImplementation,
  parseIsolation,
  parseOptimizations,
  parseResultCharacterSet,
  parseSqlMode,
  parseSwitch,
  SQL_MODE,
  wholeNumberWithin,
} from './parsers.ts';

export const SERVER_VERSION = `8.0.33-Quern-${manifest.version}`;

export type VariableValue = string | number | boolean;

export interface SystemVariable {
  readonly doc: string;
  readonly initial: VariableValue;
  /** Absent for a variable that is read-only. */
  readonly parse?: Parser<VariableValue>;
}

const characterSet = (subject: string, parse = parseCharacterSet): SystemVariable => ({
  doc: `The character set of ${subject}. Always utf8mb4; utf8 and utf8mb3 are taken to mean it.`,
  initial: CHARACTER_SET,
  parse,
});

const fixed = (value: string, doc: string): SystemVariable => ({ doc, initial: value, parse: only(value) });

const alwaysOne = (doc: string): SystemVariable => ({
  doc,
  initial: 1,
  parse: (text, variable) => Number(only('1')(text, variable)),
});

const alwaysOff = (doc: string): SystemVariable => ({
  doc,
  initial: false,
  parse(text, variable) {
    if (parseSwitch(text, variable)) throw notSupported(`${variable} = ON`);
    return false;
  },
});

/** The longest wait that a timer of Node can count. */
const MAX_TIMEOUT_SECONDS = 2_147_483;

const timeout = (initial: number, doc: string): SystemVariable => ({
  doc,
  initial,
  parse: wholeNumberWithin(1, MAX_TIMEOUT_SECONDS),
});

const ISOLATION: SystemVariable = {
  doc: 'With REPEATABLE-READ a transaction reads one snapshot. With READ-COMMITTED or READ-UNCOMMITTED, each statement reads the latest.',
  initial: 'REPEATABLE-READ',
  parse: parseIsolation,
};

const READ_ONLY: SystemVariable = {
  doc: 'Whether only temporary tables can be changed.',
  initial: false,
  parse: parseSwitch,
};

/** Older names, each of which shares its value with the present one. */
export const ALIASES: ReadonlyMap<string, string> = new Map([
  ['tx_isolation', 'transaction_isolation'],
  ['tx_read_only', 'transaction_read_only'],
]);

export const SYSTEM_VARIABLES = {
  auto_increment_increment: alwaysOne('The step between AUTO_INCREMENT values.'),
  auto_increment_offset: alwaysOne('The first AUTO_INCREMENT value of a table that names none.'),
  autocommit: {
    doc: 'While it is off, the first statement that uses a table begins a transaction. Turning it on commits.',
    initial: true,
    parse: parseSwitch,
  },
  character_set_client: characterSet('statements'),
  character_set_connection: characterSet('literals'),
  character_set_database: characterSet('the current database'),
  character_set_results: characterSet('results', parseResultCharacterSet),
  character_set_server: characterSet('new databases'),
  collation_connection: { doc: 'The collation of literals.', initial: DEFAULT_COLLATION, parse: parseCollation },
  collation_database: { doc: 'The collation of the current database.', initial: DEFAULT_COLLATION },
  collation_server: fixed(DEFAULT_COLLATION, 'The collation of new databases.'),
  connect_timeout: {
    doc: 'The seconds that a client has to log in.',
    initial: DEFAULT_LIMITS.handshakeTimeoutMs / 1000,
  },
  cte_max_recursion_depth: {
    doc: 'The most rounds of a recursive common table expression.',
    initial: 1000,
    parse: wholeNumberWithin(0, 2 ** 32 - 1),
  },
  default_storage_engine: {
    doc: 'Any name is taken, and has no effect: every table is stored in the same way.',
    initial: 'Quern',
    parse: (name) => name,
  },
  disabled_optimizations: {
    doc: "Planner rules and worker optimisations to turn off, separated by commas, or 'all'.",
    initial: '',
    parse: parseOptimizations,
  },
  foreign_key_checks: {
    doc: 'Foreign keys are recorded and never enforced. Turning this off says that none is expected to be.',
    initial: true,
    parse: parseSwitch,
  },
  function_implementation: {
    doc: `The variant to use where a kernel has several: ${IMPLEMENTATIONS.join(', ')}. Empty chooses by measured time.`,
    initial: '',
    parse: parseImplementation,
  },
  group_concat_max_len: {
    doc: 'The most bytes in a result of GROUP_CONCAT. A longer one is an error.',
    initial: MAX_STRING_BYTES,
    parse: wholeNumberWithin(4, MAX_STRING_BYTES),
  },
  local_infile: { doc: 'LOAD DATA LOCAL is allowed.', initial: true },
  lower_case_table_names: { doc: 'The names of databases and tables are case-sensitive.', initial: 0 },
  max_allowed_packet: { doc: 'The most bytes in a statement.', initial: DEFAULT_LIMITS.packetBytes },
  max_connections: {
    doc: 'The most clients at once. An administrator may be one more.',
    initial: DEFAULT_LIMITS.connections,
  },
  max_execution_time: {
    doc: 'The milliseconds after which a SELECT is stopped with error 3024. With 0 there is no limit.',
    initial: 0,
    parse: wholeNumberWithin(0, 2 ** 32 - 1),
  },
  net_read_timeout: timeout(30, 'The seconds that a client may pause within a statement or a file that it sends.'),
  net_write_timeout: timeout(60, 'The seconds that a statement waits for a client that has stopped reading.'),
  sql_auto_is_null: alwaysOff('Always off: IS NULL never finds the row that was inserted last.'),
  spill_threshold: {
    doc: 'The bytes that a statement may hold on a worker before its operators spill to disk. With 0 they spill only when memory is short.',
    initial: 0,
    parse: wholeNumberWithin(0, Number.MAX_SAFE_INTEGER),
  },
  sql_mode: {
    doc: "MySQL 8's default, with or without ONLY_FULL_GROUP_BY. Without it, an ungrouped column gives any of its group's values. NO_AUTO_VALUE_ON_ZERO can be added.",
    initial: SQL_MODE,
    parse: parseSqlMode,
  },
  sql_safe_updates: alwaysOff('Always off: UPDATE and DELETE need no condition on a key.'),
  system_time_zone: { doc: 'The zone that a time_zone of SYSTEM means.', initial: 'UTC' },
  time_zone: {
    doc: "The zone of NOW() and of TIMESTAMP columns: SYSTEM, a name such as 'Europe/Paris', or an offset from '-13:59' to '+14:00'.",
    initial: '+00:00',
    parse: checkTimeZone,
  },
  transaction_isolation: ISOLATION,
  transaction_read_only: READ_ONLY,
  tx_isolation: ISOLATION,
  tx_read_only: READ_ONLY,
  unique_checks: {
    doc: 'Turning it off allows a server to skip the check of unique keys. They are checked all the same.',
    initial: true,
    parse: parseSwitch,
  },
  version: { doc: "The version of MySQL whose behaviour is followed, then Quern's own.", initial: SERVER_VERSION },
  version_comment: { doc: 'What clients show beside the version.', initial: 'Quern' },
  wait_timeout: timeout(28_800, 'The seconds after which an idle connection is closed.'),
} satisfies Record<string, SystemVariable>;

export type SystemVariableName = keyof typeof SYSTEM_VARIABLES;
