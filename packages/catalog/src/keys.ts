// The names of the catalog's files. Each begins with a number of fixed width, so that listings are in its order.

export const LOG = 'log/';
export const CHECKPOINTS = 'checkpoints/';
export const HISTORY = 'history/';

const SEQUENCE_DIGITS = 12;
const TIME_DIGITS = 17;

const padded = (number: number, digits = SEQUENCE_DIGITS): string => String(number).padStart(digits, '0');

export const entryKey = (sequence: number): string => `${LOG}${padded(sequence)}.commit`;
export const checkpointKey = (sequence: number): string => `${CHECKPOINTS}${padded(sequence)}.checkpoint`;
export const markKey = (sequence: number): string => `${LOG}${padded(sequence)}.reached`;
export const historyKey = (endMicros: number): string => `${HISTORY}${padded(endMicros, TIME_DIGITS)}.history`;

/** NaN for a file that is not the catalog's. A scrap has the number of the file that it was to be. */
export const numberOf = (key: string): number => Number(/\/(\d{12,})\.[^/]+$/.exec(key)?.[1]);

/** The numbers of the keys that are of one kind. */
export const numbersIn = (keys: readonly string[], keyOf: (number: number) => string): number[] =>
  keys.filter((key) => key === keyOf(numberOf(key))).map(numberOf);
