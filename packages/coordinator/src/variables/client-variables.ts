// MySQL's variables that clients read or set, but that steer nothing here. Each says what is so of Quern.
import { hostname, machine, type } from 'node:os';
import { NATIVE_PASSWORD } from '@quern/core';
import { fixed, fixedSwitch, type SystemVariable } from './declaration.ts';
import { parseSwitch, wholeNumberWithin } from './parsers.ts';
import { LICENSE } from './server-facts.ts';

const WRITABLE: SystemVariable = { doc: 'Always off: a server that answers takes writes.', initial: false };

const NO_TRACKING = 'replies report only a change of database.';

/** Drivers set these as they connect, and do without what they then find is not sent. */
const unmovedSwitch = (initial: boolean, doc: string): SystemVariable => ({
  doc,
  initial,
  parse(text, variable) {
    parseSwitch(text, variable);
    return initial;
  },
});

export const CLIENT_VARIABLES = {
  auto_increment_increment: fixed(1, 'The step between AUTO_INCREMENT values.'),
  auto_increment_offset: fixed(1, 'The first AUTO_INCREMENT value of a table that names none.'),
  default_authentication_plugin: { doc: 'The login method of an account that names none.', initial: NATIVE_PASSWORD },
  default_week_format: fixed(0, 'The mode of WEEK() where it is given none.'),
  div_precision_increment: fixed(4, 'The digits that a division adds to the scale.'),
  event_scheduler: { doc: 'There are no events.', initial: 'OFF' },
  explicit_defaults_for_timestamp: fixedSwitch(
    true,
    'Always on: a TIMESTAMP column has only the default that it names.',
  ),
  gtid_mode: { doc: 'There is no binary log.', initial: 'OFF' },
  hostname: { doc: "The name of the coordinator's host.", initial: '', read: () => hostname() },
  information_schema_stats_expiry: {
    doc: 'Any number is taken, and it stays 0: sizes in information_schema are always current.',
    initial: 0,
    parse: wholeNumberWithin(0, 0),
  },
  init_connect: { doc: 'No statement runs when a client connects.', initial: '' },
  lc_messages: fixed('en_US', 'The language of error messages.'),
  lc_time_names: fixed('en_US', 'The language of the names of days and months.'),
  license: { doc: "Quern's licence.", initial: LICENSE },
  log_bin: { doc: 'There is no binary log.', initial: false },
  lower_case_table_names: { doc: 'The names of databases and tables are case-sensitive.', initial: 0 },
  net_buffer_length: { doc: 'The size with which a client may start its buffer of packets.', initial: 16_384 },
  optimizer_switch: {
    doc: "Any value is taken, and has no effect. Quern's own switches are in disabled_optimizations.",
    initial: '',
    parse: () => '',
  },
  partial_revokes: { doc: 'A privilege on all databases cannot be revoked for one.', initial: false },
  performance_schema: { doc: 'That database has only the tables of variables and status.', initial: false },
  protocol_version: { doc: "The version of MySQL's protocol.", initial: 10 },
  read_only: WRITABLE,
  session_track_schema: unmovedSwitch(true, 'OFF is taken, and it stays on: replies report a change of database.'),
  session_track_state_change: unmovedSwitch(false, `ON is taken, and it stays off: ${NO_TRACKING}`),
  session_track_system_variables: {
    doc: `Any list is taken, and it stays empty: ${NO_TRACKING}`,
    initial: '',
    parse: () => '',
  },
  sql_auto_is_null: fixedSwitch(false, 'Always off: IS NULL never finds the row that was inserted last.'),
  sql_big_selects: fixedSwitch(true, 'Always on: no query is refused for the rows that it might read.'),
  sql_log_bin: { doc: 'It has no effect: there is no binary log.', initial: true, parse: parseSwitch },
  sql_quote_show_create: fixedSwitch(true, 'Always on: SHOW CREATE quotes every name.'),
  sql_require_primary_key: fixedSwitch(false, 'Always off: a table needs no primary key.'),
  sql_safe_updates: fixedSwitch(false, 'Always off: UPDATE and DELETE need no condition on a key.'),
  super_read_only: WRITABLE,
  unique_checks: {
    doc: 'Turning it off allows a server to skip the check of unique keys. They are checked all the same.',
    initial: true,
    parse: parseSwitch,
  },
  version_compile_machine: { doc: "The coordinator's kind of processor.", initial: '', read: () => machine() },
  version_compile_os: { doc: "The coordinator's operating system.", initial: '', read: () => type() },
} satisfies Record<string, SystemVariable>;
