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

export const badValue = (text: string, variable: string, choices: readonly string[]): QuernError =>
  new QuernError(
    'badVariableValue',
    `Variable '${variable}' can't be set to the value of '${text}'. It takes: ${choices.join(', ')}`,
  );

export const wordsOf = (list: string): string[] => [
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

export const ALL_ROWS = 2n ** 64n - 1n;

export const parseRowLimit: Parser<bigint> = (text, variable) => {
  const count = wholeNumberWithin(0, Number.MAX_SAFE_INTEGER)(text, variable);
  return count === Number.MAX_SAFE_INTEGER ? ALL_ROWS : BigInt(count);
};

const SECONDS_PER_YEAR = 31_536_000;

export const parseSeconds: Parser<number> = (text, variable) => {
  if (text.trim() === '' || Number.isNaN(Number(text))) throw badValue(text, variable, ['a number of seconds']);
  return Math.min(Math.max(Number(text), 0), SECONDS_PER_YEAR);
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

/** NULL and binary ask for text that is not converted, which is utf8mb4. */
export const parseUnconverted: Parser<string> = (text, variable) =>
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
