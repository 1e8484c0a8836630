// The tables of MySQL's that list what Quern does not have. Clients read them, and rightly find nothing.
import {
  count,
  datetime,
  identifier,
  label,
  longText,
  nulls,
  ordinal,
  type SystemColumn,
  systemTable,
} from './declaration.ts';

export const emptyTable = (...groups: Readonly<Record<string, SystemColumn<unknown>>>[]) =>
  systemTable(() => [], Object.fromEntries(groups.flatMap((group) => Object.entries(group))));

const VALUE_TYPE = {
  DATA_TYPE: label(),
  ...nulls(count, 'CHARACTER_MAXIMUM_LENGTH CHARACTER_OCTET_LENGTH NUMERIC_PRECISION NUMERIC_SCALE DATETIME_PRECISION'),
  ...nulls(label, 'CHARACTER_SET_NAME COLLATION_NAME DTD_IDENTIFIER'),
};

const ENCODINGS = nulls(label, 'CHARACTER_SET_CLIENT COLLATION_CONNECTION DATABASE_COLLATION');

export const routines = emptyTable(
  nulls(identifier, 'SPECIFIC_NAME ROUTINE_CATALOG ROUTINE_SCHEMA'),
  nulls(label, 'ROUTINE_NAME ROUTINE_TYPE'),
  VALUE_TYPE,
  { ROUTINE_BODY: label(), ROUTINE_DEFINITION: longText() },
  nulls(
    label,
    'EXTERNAL_NAME EXTERNAL_LANGUAGE PARAMETER_STYLE IS_DETERMINISTIC SQL_DATA_ACCESS SQL_PATH SECURITY_TYPE',
  ),
  nulls(datetime, 'CREATED LAST_ALTERED'),
  nulls(label, 'SQL_MODE ROUTINE_COMMENT DEFINER'),
  ENCODINGS,
);

export const parameters = emptyTable(
  nulls(identifier, 'SPECIFIC_CATALOG SPECIFIC_SCHEMA SPECIFIC_NAME'),
  { ORDINAL_POSITION: count(), PARAMETER_MODE: label(), PARAMETER_NAME: label() },
  VALUE_TYPE,
  { ROUTINE_TYPE: label() },
);

export const triggers = emptyTable(
  nulls(identifier, 'TRIGGER_CATALOG TRIGGER_SCHEMA'),
  nulls(label, 'TRIGGER_NAME EVENT_MANIPULATION'),
  nulls(identifier, 'EVENT_OBJECT_CATALOG EVENT_OBJECT_SCHEMA EVENT_OBJECT_TABLE'),
  { ACTION_ORDER: ordinal() },
  nulls(
    label,
    `ACTION_CONDITION ACTION_STATEMENT ACTION_ORIENTATION ACTION_TIMING ACTION_REFERENCE_OLD_TABLE
    ACTION_REFERENCE_NEW_TABLE ACTION_REFERENCE_OLD_ROW ACTION_REFERENCE_NEW_ROW`,
  ),
  { CREATED: datetime(), SQL_MODE: label(), DEFINER: label() },
  ENCODINGS,
);

export const events = emptyTable(
  nulls(identifier, 'EVENT_CATALOG EVENT_SCHEMA'),
  nulls(label, 'EVENT_NAME DEFINER TIME_ZONE EVENT_BODY EVENT_DEFINITION EVENT_TYPE'),
  { EXECUTE_AT: datetime() },
  nulls(label, 'INTERVAL_VALUE INTERVAL_FIELD SQL_MODE'),
  nulls(datetime, 'STARTS ENDS'),
  nulls(label, 'STATUS ON_COMPLETION'),
  nulls(datetime, 'CREATED LAST_ALTERED LAST_EXECUTED'),
  { EVENT_COMMENT: label(), ORIGINATOR: ordinal() },
  ENCODINGS,
);

export const files = emptyTable(
  { FILE_ID: count() },
  nulls(label, 'FILE_NAME FILE_TYPE TABLESPACE_NAME TABLE_CATALOG TABLE_SCHEMA TABLE_NAME LOGFILE_GROUP_NAME'),
  { LOGFILE_GROUP_NUMBER: count(), ENGINE: label(), FULLTEXT_KEYS: label() },
  nulls(
    count,
    'DELETED_ROWS UPDATE_COUNT FREE_EXTENTS TOTAL_EXTENTS EXTENT_SIZE INITIAL_SIZE MAXIMUM_SIZE AUTOEXTEND_SIZE',
  ),
  nulls(datetime, 'CREATION_TIME LAST_UPDATE_TIME LAST_ACCESS_TIME'),
  nulls(count, 'RECOVER_TIME TRANSACTION_COUNTER VERSION'),
  { ROW_FORMAT: label() },
  nulls(count, 'TABLE_ROWS AVG_ROW_LENGTH DATA_LENGTH MAX_DATA_LENGTH INDEX_LENGTH DATA_FREE'),
  nulls(datetime, 'CREATE_TIME UPDATE_TIME CHECK_TIME'),
  { CHECKSUM: count(), STATUS: label(), EXTRA: label() },
);

/** Of histograms, which MySQL's dump program asks for. */
export const columnStatistics = emptyTable(nulls(identifier, 'SCHEMA_NAME TABLE_NAME'), {
  COLUMN_NAME: label(),
  HISTOGRAM: longText(),
});
