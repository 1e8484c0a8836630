// How a text file is written: how it splits into fields, and how its fields spell values.
import type { SqlType } from './types.ts';

/** MySQL's FIELDS and LINES clauses. An empty string turns escaping or enclosing off. */
export interface TextDialect {
  readonly fieldTerminator: string;
  readonly lineTerminator: string;
  readonly escape: string;
  readonly enclosure: string;
  /** STARTING BY. */
  readonly linePrefix?: string;
}

/** Where CSV and TSV are read differently from MySQL's own format. */
export interface TextHabits {
  /** Whether LF, CRLF and CR all end a line. */
  readonly endsLinesAnyhow: boolean;
  /** Whether spaces before a field are only layout. */
  readonly skipsSpaces: boolean;
  /** Whether a quote or a backslash inside quotes has a backslash before it, as Spark writes them. */
  readonly escapesQuotes: boolean;
  /** Whether every field has quotes, which then don't tell a text from NULL. */
  readonly enclosesAll: boolean;
  /** Rows that are left out: none, lines of at most spaces, or also rows whose fields are all empty. */
  readonly skipped: 'none' | 'blankLines' | 'emptyRows';
}

export interface TextFormat {
  readonly kind: 'text';
  readonly dialect: TextDialect;
  /** A field that is one of these, and is not enclosed unless all are, is NULL. */
  readonly nullTexts: readonly string[];
  /** Absent for MySQL's own format. */
  readonly habits?: TextHabits;
}

/** What is known of how a column spells its values. A value that depends on something unknown is ambiguous. */
export interface Spelling {
  readonly dateOrder?: 'dmy' | 'mdy' | 'ymd';
  readonly decimalSeparator?: '.' | ',';
  /** Set where decimal commas are so likely that 1.234 is not taken for a fraction without evidence. */
  readonly pointMayGroup?: boolean;
  /** Set where the format can't tell NULL from an empty text. */
  readonly emptyIsNull?: boolean;
  /** The column and its file, in words for an error message. */
  readonly origin?: string;
}

const UNCONVERTED = ['utf8', 'utf-8', 'utf8mb3', 'utf8mb4', 'ascii', 'binary'];

/** Whether text in that character set is other than UTF-8. */
export const needsConversion = (characterSet = 'utf8'): boolean => !UNCONVERTED.includes(characterSet);

/** The same for `Order ID`, `order_id` and `OrderId`. */
export const looseNameKey = (name: string): string =>
  name
    .normalize()
    .toLowerCase()
    .replaceAll(/(?<=[\p{L}\p{N}])[\s_.-]+(?=[\p{L}\p{N}])/gu, '');

export interface InferredField {
  readonly type: SqlType;
  readonly spelling: Spelling;
}
