// Two modes can be turned on and off. Those of strictness are always on, and the rest are refused.
import { notSupported, QuernError } from '@quern/core';
import { badValue, type Parser, wordsOf } from './parsers.ts';

const OPTIONAL = ['ONLY_FULL_GROUP_BY', 'NO_AUTO_VALUE_ON_ZERO'];
const FIXED = [
  'STRICT_TRANS_TABLES',
  'NO_ZERO_IN_DATE',
  'NO_ZERO_DATE',
  'ERROR_FOR_DIVISION_BY_ZERO',
  'NO_ENGINE_SUBSTITUTION',
];
/** These ask for nothing that is not so already. */
const IMPLIED = ['STRICT_ALL_TABLES', 'TRADITIONAL', 'NO_AUTO_CREATE_USER', 'NO_DIR_IN_CREATE'];
const MISSING = [
  'ALLOW_INVALID_DATES',
  'ANSI',
  'ANSI_QUOTES',
  'HIGH_NOT_PRECEDENCE',
  'IGNORE_SPACE',
  'NO_BACKSLASH_ESCAPES',
  'NO_UNSIGNED_SUBTRACTION',
  'PAD_CHAR_TO_FULL_LENGTH',
  'PIPES_AS_CONCAT',
  'REAL_AS_FLOAT',
  'TIME_TRUNCATE_FRACTIONAL',
];

export const SQL_MODE = [OPTIONAL[0], ...FIXED].join();

export const parseSqlMode: Parser<string> = (text, variable) => {
  const modes = wordsOf(text).map((word) => word.toUpperCase());
  const other = modes.find((mode) => ![...OPTIONAL, ...FIXED, ...IMPLIED].includes(mode));
  if (other === undefined) return [...OPTIONAL.filter((mode) => modes.includes(mode)), ...FIXED].join();
  if (MISSING.includes(other)) throw notSupported(`the SQL mode ${other}. Leave it out of ${variable}`);
  throw badValue(other, variable, [...OPTIONAL, ...FIXED, ...IMPLIED]);
};

export function strictnessWarning(text: string): QuernError | undefined {
  if (/STRICT_|TRADITIONAL/i.test(text)) return undefined;
  return new QuernError('notEnforced', `Quern is always strict, so sql_mode keeps ${FIXED.join(', ')}`);
}
