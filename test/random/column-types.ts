// Every column type, each with a way to draw the values that one column of it may hold.
import type { Choices } from './choices.ts';
import { type Bounds, decimalText, differing, type Family, powerOfTen, type Sql } from './terms.ts';

export interface Domain {
  /** In ascending order, so that a slice of them is a range. */
  readonly values: readonly string[];
  readonly bounds?: Bounds;
}

export interface ColumnType {
  readonly name: string;
  readonly declaration: Sql;
  readonly family: Family;
  /** What an exact type can hold. */
  readonly limits?: Bounds;
  domain(choices: Choices, size: number): Domain;
}

export const ascending = <T>(left: T, right: T): number => (left < right ? -1 : Number(left > right));

/** Evenly stepped, which storage keeps as narrow offsets, or scattered over a span near the edge of a stored width. */
function integersIn(choices: Choices, min: bigint, max: bigint, size: number): bigint[] {
  const step = choices.pick([1n, 1n, 1n, 3n, 1000n, 1n << 32n]);
  const edge = (1n << choices.pick([8n, 16n, 31n, 32n, 53n, 63n, 64n, 127n])) - choices.pick([0n, 1n]);
  const isStepped = choices.chance(0.5);
  const wanted = isStepped ? step * BigInt(size - 1) : edge;
  const span = wanted < max - min ? wanted : max - min;
  const starts = [0n, -span / 2n, min, max - span, 2n ** 63n - span / 2n, 2n ** 53n, choices.bigint(min, max - span)];
  const low = choices.pick(starts.filter((start) => start >= min && start + span <= max));
  const values = Array.from({ length: size }, (_, index) =>
    isStepped ? low + ((step * BigInt(index)) % (span + 1n)) : choices.bigint(low, low + span),
  );
  const extremes = choices.chance(0.2) ? [min, min + 1n, 0n, max - 1n, max] : [];
  return [...new Set([...values, low, low + span, ...extremes])].sort(ascending);
}

function exact(name: string, declaration: Sql, type: Bounds): ColumnType {
  return {
    name,
    declaration,
    family: 'exact',
    limits: type,
    domain(choices, size) {
      const numbers = integersIn(choices, type.min, type.max, size);
      const bounds = { ...type, min: numbers[0], max: numbers[numbers.length - 1] };
      return { values: numbers.map((number) => decimalText(number, type.scale)), bounds };
    },
  };
}

function integers(name: string, bits: bigint, duckdbName = name): ColumnType[] {
  const half = 1n << (bits - 1n);
  const signed = { min: -half, max: half - 1n, scale: 0, arithmetic: 'signed' } as const;
  const unsigned = { min: 0n, max: 2n * half - 1n, scale: 0, arithmetic: 'unsigned' } as const;
  return [
    exact(`i${bits}`, differing(name, duckdbName), signed),
    exact(`u${bits}`, differing(`${name} UNSIGNED`, `U${duckdbName}`), unsigned),
  ];
}

export function decimal(precision: number, scale: number): ColumnType {
  const [name, max] = [`DECIMAL(${precision}, ${scale})`, powerOfTen(precision) - 1n];
  return exact(`d${precision}_${scale}`, differing(name, name), { min: -max, max, scale, arithmetic: 'decimal' });
}

/** MySQL prints six digits of a FLOAT, so only values that those tell apart are stored. */
const printableFloat = (value: number): number => Math.fround(Number(value.toPrecision(6)));
const MAX_EIGHTHS = 7999;

function float(name: string, round: (value: number) => number, extremes: readonly number[]): ColumnType {
  return {
    name: `f_${name.toLowerCase()}`,
    declaration: differing(name, 'DOUBLE'),
    family: 'float',
    domain(choices, size) {
      const isTame = choices.chance(0.6);
      const eighths = Math.min(size, MAX_EIGHTHS);
      const draw = (): number =>
        isTame ? choices.integer(-eighths, eighths) / 8 : round((choices.next() - 0.5) * 10 ** choices.integer(-9, 20));
      const numbers = Array.from({ length: size }, draw);
      if (!isTame) numbers.push(0, ...extremes, ...extremes.map((extreme) => -extreme));
      const values = numbers.sort(ascending).map((number) => (Object.is(number, -0) ? '-0' : String(number)));
      const bounds = { min: BigInt(-eighths), max: BigInt(eighths), scale: 0, arithmetic: 'signed' } as const;
      return { values, bounds: isTame ? bounds : undefined };
    },
  };
}

/** Counts time in ticks of `tickMicroseconds`, and prints `length` characters of it. */
function temporal(name: string, type: string, tickMicroseconds: bigint, length: number): ColumnType {
  const limits = type.startsWith('TIMESTAMP')
    ? ['1970-01-01T00:00:01Z', '2038-01-19T03:14:07Z']
    : ['1000-01-01T00:00:00Z', '9999-12-31T23:59:59Z'];
  const origin = Date.parse('2000-02-28T00:00:00Z');
  const [min, max] = limits.map((limit) => (BigInt(Date.parse(limit) - origin) * 1000n) / tickMicroseconds);
  const print = (ticks: bigint): string => {
    const fraction = (((ticks * tickMicroseconds) % 1_000_000n) + 1_000_000n) % 1_000_000n;
    const time = new Date(origin + Number((ticks * tickMicroseconds - fraction) / 1000n)).toISOString();
    return `${time.slice(0, 10)} ${time.slice(11, 20)}${String(fraction).padStart(6, '0')}`.slice(0, length);
  };
  return {
    name,
    declaration: differing(type, type === 'DATE' ? type : 'TIMESTAMP'),
    family: type === 'DATE' ? 'date' : 'datetime',
    domain: (choices, size) => ({ values: integersIn(choices, min, max, size).map(print) }),
  };
}

const LETTERS = [...'abcxyzAB019'];
const AWKWARD = [...'ab %_.\\\'"\t\néÉжЖ日本😀'];
const WORDS = ['http://', 'www.', 'example', '.org/', 'search?q=', 'пример', '/', 'aaaaaaaa', 'ab', '42', '7'];

/** Lengths straddle the 8 bytes that a key holds inline and the 16 of a SIMD register. */
function textDomain(choices: Choices, size: number): Domain {
  const alphabet = choices.pick([LETTERS, AWKWARD, WORDS, WORDS]);
  const prefix = choices.pick(['', '', '', 'prefix_', 'a long shared prefix/']);
  const longest = choices.pick([4, 9, 18]);
  const draw = (): string => prefix + choices.list(0, longest, () => choices.pick(alphabet)).join('');
  const values = Array.from({ length: size }, draw);
  if (choices.chance(0.5)) values.push('', ' ', `${draw()} `, draw().repeat(12));
  return { values: values.sort() };
}

function bytesDomain(choices: Choices, size: number): Domain {
  const draw = (): string => choices.list(0, 11, () => choices.pick(['00', '00', '61', '7F', '80', 'FF'])).join('');
  return { values: Array.from({ length: size }, draw).sort() };
}

export const COLUMN_TYPES: readonly ColumnType[] = [
  ...integers('INT', 32n, 'INTEGER'),
  ...integers('TINYINT', 8n),
  ...integers('SMALLINT', 16n),
  ...integers('MEDIUMINT', 24n, 'INTEGER'),
  ...integers('BIGINT', 64n),
  {
    name: 'flag',
    declaration: differing('BOOLEAN', 'TINYINT'),
    family: 'exact',
    domain: () => ({ values: ['0', '1'], bounds: { min: 0n, max: 1n, scale: 0, arithmetic: 'signed' } }),
  },
  decimal(9, 2),
  decimal(18, 6),
  decimal(38, 0),
  decimal(38, 10),
  float('FLOAT', printableFloat, [0, 2 ** -149, Math.fround(3.4e38)]),
  float('DOUBLE', Number, [0, Number.MIN_VALUE, Number.MAX_VALUE]),
  temporal('born', 'DATE', 86_400_000_000n, 10),
  temporal('seen', 'DATETIME', 1_000_000n, 19),
  temporal('seen6', 'DATETIME(6)', 1n, 26),
  temporal('stamp3', 'TIMESTAMP(3)', 1000n, 23),
  { name: 'title', declaration: differing('VARCHAR(4000)', 'VARCHAR'), family: 'text', domain: textDomain },
  { name: 'body', declaration: differing('TEXT', 'VARCHAR'), family: 'text', domain: textDomain },
  { name: 'tag', declaration: differing('TEXT', 'VARCHAR'), family: 'text', domain: textDomain },
  { name: 'raw', declaration: differing('VARBINARY(20)', 'BLOB'), family: 'bytes', domain: bytesDomain },
];

export const typeNamed = (name: string): ColumnType => COLUMN_TYPES.filter((type) => type.name === name)[0];
