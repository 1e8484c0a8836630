// Works out how a file is delimited and quoted, where its statement leaves that open.
import type { ExpectedField, FileOptions, TextDialect, TextFormat } from '@quern/core';
import { HeaderSearch } from './header.ts';
import { isSpaced, isValue, type Sample, type SampleRow, usualWidth } from './sample.ts';

const MYSQL: TextDialect = { fieldTerminator: '\t', lineTerminator: '\n', escape: '\\', enclosure: '' };
const DELIMITERS = [',', ';', '\t', '|'];
/** What MySQL and ClickHouse write after a backslash. */
const KNOWN_ESCAPE = /\\[\\0bfnrtZN'"\t\n]/g;

/** Excel's first line `sep=;`. */
export const SEPARATOR_LINE = /^"?sep=([^\r\n"])"?[,;\t]*(?:\r\n?|\n)/i;

function withOptions(dialect: TextDialect, { clauses, delimiter, quote }: FileOptions): TextDialect {
  const given = Object.entries({ fieldTerminator: delimiter, enclosure: quote }).concat(Object.entries(clauses ?? {}));
  return { ...dialect, ...Object.fromEntries(given.filter(([, value]) => value !== undefined)) };
}

const withNullText = (nullTexts: readonly string[], { nullText }: FileOptions): readonly string[] =>
  nullText === undefined ? nullTexts : [...nullTexts, nullText];

export function mysqlFormat(options: FileOptions): TextFormat {
  const dialect = withOptions(MYSQL, options);
  return { kind: 'text', dialect, nullTexts: withNullText(dialect.enclosure ? ['NULL'] : [], options) };
}

/** CSV and TSV are `quoted` as RFC 4180 has it, but TSV may also be `escaped` as MySQL has it. */
export function savedFormat(
  style: 'quoted' | 'escaped',
  delimiter: string,
  head: string,
  options: FileOptions,
): TextFormat {
  const isQuoted = style === 'quoted';
  const lineTerminator = head.includes('\r') && !head.includes('\n') ? '\r' : '\n';
  const marks = isQuoted ? { escape: '', enclosure: '"' } : {};
  const dialect = withOptions({ ...MYSQL, ...marks, fieldTerminator: delimiter, lineTerminator }, options);
  const usual = !isQuoted ? [] : options.format === 'tsv' ? ['', '\\N'] : [''];
  return {
    kind: 'text',
    dialect,
    // A file that has a word for NULL means an empty field as it is.
    nullTexts: withNullText(options.nullText === undefined ? usual : [], options),
    habits: {
      endsLinesAnyhow: isQuoted && options.clauses?.lineTerminator === undefined,
      skipsSpaces: false,
      escapesQuotes: false,
      enclosesAll: false,
      skipped: isQuoted ? 'emptyRows' : 'blankLines',
    },
  };
}

interface Candidate {
  readonly format: TextFormat;
  readonly rows: readonly SampleRow[];
  /** Compared in order. */
  readonly merits: readonly number[];
}

/** The right delimiter gives a header, rows of one width, and whole numbers and dates. */
function judge(format: TextFormat, sample: Sample, expected: readonly ExpectedField[] | undefined): Candidate {
  const rows = sample.rows(format);
  const search = new HeaderSearch(rows, expected);
  const header = search.evident();
  const table = rows.slice(header ?? search.firstFull());
  const { width, share } = usualWidth(table);
  const cells = table.flatMap((row) => row.cells);
  const hasTable = width > 1 && share > 0.5 && table[0].cells.length > 1;
  const merits = [hasTable, search.named() !== undefined, share, cells.filter(isValue).length / (cells.length || 1)];
  return { format, rows, merits: hasTable ? merits.map(Number) : [0, 0, 0, 0] };
}

const compareMerits = (left: Candidate, right: Candidate): number =>
  right.merits.map((merit, at) => merit - left.merits[at]).find((difference) => difference !== 0) ?? 0;

/** What the quotes in fields that were split without regard to them say of the program that wrote them. */
function roleOfQuotes(rows: readonly SampleRow[]): 'enclosing' | 'plain' | undefined {
  const texts = rows.flatMap(({ cells }) => cells.map(({ text }) => text));
  const withQuotes = texts.filter((text) => text.includes('"'));
  const isEnclosed = (text: string): boolean =>
    text.length > 1 &&
    text.startsWith('"') &&
    text.endsWith('"') &&
    !text.slice(1, -1).replaceAll('""', '').includes('"');
  if (withQuotes.some((text) => text.startsWith('"') && !isEnclosed(text))) return 'plain';
  const wereNeeded = withQuotes.length === texts.length || withQuotes.some((text) => text.includes('""'));
  return wereNeeded && withQuotes.every(isEnclosed) ? 'enclosing' : undefined;
}

/** Backslashes are escapes unless the file shows that it came from elsewhere than a database. */
function isEscaped(
  sample: Sample,
  quoted: Candidate,
  escaped: Candidate,
  expected?: readonly ExpectedField[],
): boolean {
  const search = new HeaderSearch(quoted.rows, expected);
  if (search.hasEnclosedNames() || /\\./s.test(sample.text.replace(KNOWN_ESCAPE, ''))) return false;
  const [quotedShare, escapedShare] = [quoted, escaped].map(({ rows }) => usualWidth(rows).share);
  if (quotedShare !== escapedShare) return escapedShare > quotedShare;
  if (/(^|[\t\n])\\N[\t\r\n]/.test(sample.text)) return true;
  const role = roleOfQuotes(escaped.rows);
  if (role) return role === 'plain';
  if (sample.text.includes('\\\\')) return true;
  const header = search.evident() ?? (expected || sample.text.includes('\\') ? undefined : search.plausible());
  return header === undefined;
}

/** Spaces are layout where one follows every delimiter, as in `a, b, c`, of the first full row and of most others. */
function withLayoutSpaces(format: TextFormat, sample: Sample): TextFormat {
  const { habits, dialect } = format;
  const isSpacing = /[ \t]/.test(dialect.fieldTerminator);
  if (!habits || isSpacing || !sample.text.includes(`${dialect.fieldTerminator} `)) return format;
  const spaced = { ...format, habits: { ...habits, skipsSpaces: true } };
  const rows = sample.rows(spaced).filter(({ cells }) => cells.length > 1);
  return rows.length > 0 && isSpaced(rows[0]) && 2 * rows.filter(isSpaced).length > rows.length ? spaced : format;
}

function countWellFormed(rows: readonly SampleRow[]): number {
  const { width } = usualWidth(rows);
  return rows.filter(({ cells }) => cells.length === width && !cells.some((cell) => cell.hasLoneQuote)).length;
}

/** `\"` is a quote in Spark's files, and in others the end of a field such as `"C:\"`. */
function withEscapedQuotes(format: TextFormat, sample: Sample): TextFormat {
  const { habits, dialect } = format;
  if (!habits || dialect.escape || !dialect.enclosure || !sample.text.includes(`\\${dialect.enclosure}`)) return format;
  const escaped = { ...format, habits: { ...habits, escapesQuotes: true } };
  return countWellFormed(sample.rows(escaped)) > countWellFormed(sample.rows(format)) ? escaped : format;
}

export function detectFormat(sample: Sample, options: FileOptions, expected?: readonly ExpectedField[]): TextFormat {
  const isTsv = options.format === 'tsv';
  const usual = isTsv ? '\t' : ',';
  const isSettled =
    (options.clauses?.fieldTerminator ?? options.delimiter) !== undefined || (isTsv && sample.text.includes('\t'));
  const others = isSettled
    ? []
    : DELIMITERS.filter((delimiter) => delimiter !== usual && sample.text.includes(delimiter));
  const candidate = (style: 'quoted' | 'escaped', delimiter: string): Candidate => {
    const format = withLayoutSpaces(savedFormat(style, delimiter, sample.text, options), sample);
    return judge(withEscapedQuotes(format, sample), sample, expected);
  };
  const plain = candidate('quoted', usual);
  // A single column of text may hold any delimiter, so only a header shows that it is more.
  const mayBeOneColumn = expected ? expected.length === 1 : isTsv;
  const rivals = others
    .map((delimiter) => candidate('quoted', delimiter))
    .filter(({ rows }) => !mayBeOneColumn || new HeaderSearch(rows, expected).evident() !== undefined);
  const [best] = [plain, ...rivals].toSorted(compareMerits);
  if (!isTsv || best !== plain) return best.format;
  const escaped = candidate('escaped', usual);
  return (isEscaped(sample, plain, escaped, expected) ? escaped : plain).format;
}
