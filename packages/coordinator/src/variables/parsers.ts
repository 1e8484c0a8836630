// The checks on values that SET gives to system variables. Each takes the value's text and returns what is kept.
import {
  COLLATION_IDS,
  findCollation,
  IMPLEMENTATIONS,
  notSupported,
  QuernError,
  WORKER_OPTIMIZATIONS,
} from '@quern/core';
import { PLANNER_OPTIMIZATIONS } from '@quern/planner';

export const CHARACTER_SET = 'utf8mb4';

const OPTIMIZATIONS = [...Object.keys(PLANNER_OPTIMIZATIONS), ...Object.keys(WORKER_OPTIMIZATIONS)];
const UTF8_NAMES = ['utf8mb4', 'utf8mb3', 'utf8'];
const SWITCHES = new Map([
  ['1', true],
  ['on', true],
  ['true', true],
  ['0', false],
  ['off', false],
  ['false', false],
]);

export type Parser<T> = (text: string, variable: string) => T;

const badValue = (text: string, variable: string, choices: readonly string[]): QuernError =>
  new QuernError(
    'badVariableValue',
    `Variable '${variable}' can't be set to the value of '${text}'. It takes: ${choices.join(', ')}`,
  );

const wordsOf = (list: string): string[] => [
  ...new Set(
    list
      .toLowerCase()
      .split(',')
      .map((word) => word.trim())
      .filter((word) => word !== ''),
  ),
];

const haveSameWords = (left: string, right: string): boolean =>
  wordsOf(left).sort().join() === wordsOf(right).sort().join();

export const parseSwitch: Parser<boolean> = (text, variable) => {
  const value = SWITCHES.get(text.toLowerCase());
  if (value === undefined) throw badValue(text, variable, ['ON', 'OFF']);
  return value;
};

/** As in MySQL, a number beyond a bound becomes that bound. */
export function wholeNumberWithin(min: number, max: number): Parser<number> {
  return (text, variable) => {
    if (!/^-?\d+$/.test(text)) throw badValue(text, variable, [`a whole number from ${min} to ${max}`]);
    return Math.min(Math.max(Number(text), min), max);
  };
}

/** For a setting of which one value is built: a word, or a list of words in any order. */
export function only(value: string): Parser<string> {
  return (text, variable) => {
    if (haveSameWords(text, value)) return value;
    throw notSupported(`${variable} = '${text}'. It is always '${value}'`);
  };
}

const FULL_GROUP_BY = 'ONLY_FULL_GROUP_BY';
const KEEP_ZERO = 'NO_AUTO_VALUE_ON_ZERO';
const FIXED_MODES =
  'STRICT_TRANS_TABLES,NO_ZERO_IN_DATE,NO_ZERO_DATE,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION';
export const SQL_MODE = `${FULL_GROUP_BY},${FIXED_MODES}`;

export const parseSqlMode: Parser<string> = (text, variable) => {
  const modes = [SQL_MODE, FIXED_MODES].flatMap((mode) => [mode, mode.replace(/(?=STRICT)/, `${KEEP_ZERO},`)]);
  const mode = modes.find((known) => haveSameWords(text, known));
  if (mode) return mode;
  const choices = `${FULL_GROUP_BY} can be dropped and ${KEEP_ZERO} added`;
  throw notSupported(`${variable} = '${text}'. It is '${SQL_MODE}', but that ${choices}`);
};

const ISOLATION_LEVELS = ['READ-UNCOMMITTED', 'READ-COMMITTED', 'REPEATABLE-READ'];

export const parseIsolation: Parser<string> = (text, variable) => {
  const level = text.toUpperCase();
  if (ISOLATION_LEVELS.includes(level)) return level;
  if (level !== 'SERIALIZABLE') throw badValue(text, variable, ISOLATION_LEVELS);
  throw notSupported('the isolation level SERIALIZABLE. Use REPEATABLE READ, with SELECT ... FOR UPDATE');
};

export const takesSnapshotPerStatement = (level: string): boolean => level !== 'REPEATABLE-READ';

export const parseCharacterSet: Parser<string> = (text, variable) =>
  UTF8_NAMES.includes(text.toLowerCase()) ? CHARACTER_SET : only(CHARACTER_SET)(text, variable);

/** NULL and binary ask for results as they are stored, which is in utf8mb4. */
export const parseResultCharacterSet: Parser<string> = (text, variable) =>
  ['null', 'binary'].includes(text.toLowerCase()) ? CHARACTER_SET : parseCharacterSet(text, variable);

export const parseCollation: Parser<string> = (text) => {
  const collation = findCollation(text);
  if (collation) return collation;
  throw notSupported(`the collation '${text}': it has ${Object.keys(COLLATION_IDS).join(', ')}`);
};

export const optimizationsIn = (list: string): string[] =>
  wordsOf(list).includes('all') ? OPTIMIZATIONS : wordsOf(list);

export const parseOptimizations: Parser<string> = (text, variable) => {
  const choices = ['all', ...OPTIMIZATIONS];
  const unknown = wordsOf(text).find((name) => !choices.includes(name));
  if (unknown !== undefined) throw badValue(unknown, variable, choices);
  return wordsOf(text).join();
};

export const parseImplementation: Parser<string> = (text, variable) => {
  const name = text.toLowerCase();
  if (name === '' || IMPLEMENTATIONS.some((known) => known === name)) return name;
  throw badValue(text, variable, ["''", ...IMPLEMENTATIONS]);
};
