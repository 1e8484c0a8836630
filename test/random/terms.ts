// Pieces of SQL in both dialects, and what the generator knows about an expression's values.

export interface Sql {
  readonly quern: string;
  readonly duckdb: string;
}

export type Dialect = keyof Sql;
export type Family = 'exact' | 'float' | 'text' | 'bytes' | 'date' | 'datetime';

/** Values are held as text: numbers and times as both engines print them, bytes in hexadecimal. */
export type Row = readonly (string | null)[];

/** Bounds without the decimal point, which keep generated arithmetic from overflowing in either engine. */
export interface Bounds {
  readonly min: bigint;
  readonly max: bigint;
  readonly scale: number;
  /** `unsigned` where it may be, and `decimal` only where it surely is. */
  readonly arithmetic: 'signed' | 'unsigned' | 'decimal';
}

export interface Term extends Sql {
  readonly family: Family;
  /** Values that it is likely to take, from which literals are drawn. */
  readonly samples: readonly string[];
  /** For an exact number, and for a float that is a small multiple of 1/8, which sums alike in any order. */
  readonly bounds?: Bounds;
}

export interface Relation extends Sql {
  readonly columns: readonly Term[];
}

type Part = Sql | string | number | bigint;

export const perDialect = (render: (dialect: Dialect) => string): Sql => ({
  quern: render('quern'),
  duckdb: render('duckdb'),
});

const textOf = (part: Part, dialect: Dialect): string => (typeof part === 'object' ? part[dialect] : String(part));

export const sql = (strings: TemplateStringsArray, ...parts: readonly Part[]): Sql =>
  perDialect((dialect) => String.raw({ raw: strings }, ...parts.map((part) => textOf(part, dialect))));

export const joined = (parts: readonly Part[], separator: Part = ', '): Sql =>
  perDialect((dialect) => parts.map((part) => textOf(part, dialect)).join(textOf(separator, dialect)));

export const differing = (quern: Part, duckdb: Part): Sql => ({
  quern: textOf(quern, 'quern'),
  duckdb: textOf(duckdb, 'duckdb'),
});

export const powerOfTen = (exponent: number): bigint => 10n ** BigInt(exponent);

export function decimalText(unscaled: bigint, scale: number): string {
  if (scale === 0) return String(unscaled);
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, '0');
  return `${unscaled < 0n ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

export function parseDecimal(text: string): { unscaled: bigint; scale: number } {
  const [whole, fraction = ''] = text.split('.');
  return { unscaled: BigInt(whole + fraction), scale: fraction.length };
}

export function quoted(text: string): Sql {
  const standard = `'${text.replaceAll("'", "''")}'`;
  return differing(standard.replaceAll('\\', '\\\\'), standard);
}

export function literalSql(family: Family, value: string | null): Sql {
  if (value === null) return sql`NULL`;
  switch (family) {
    case 'exact':
      return differing(value, `'${value}'::DECIMAL(38, ${parseDecimal(value).scale})`);
    case 'float':
      return differing(Number(value).toExponential(), `'${value}'::DOUBLE`);
    case 'text':
      return quoted(value);
    case 'bytes':
      return differing(`X'${value}'`, `unhex('${value}')`);
    case 'date':
      return sql`DATE '${value}'`;
    case 'datetime':
      return sql`TIMESTAMP '${value}'`;
  }
}

export function literal(family: Family, value: string): Term {
  const term = { ...literalSql(family, value), family, samples: [value] };
  if (family !== 'exact') return term;
  const { unscaled, scale } = parseDecimal(value);
  const arithmetic = scale > 0 ? 'decimal' : unscaled < 2n ** 63n ? 'signed' : 'unsigned';
  return { ...term, bounds: { min: unscaled, max: unscaled, scale, arithmetic } };
}

/** One spelling for each value: the engines differ in trailing zeros, exponents and the sign of zero. */
export function canonical(family: Family, value: string): string {
  if (family === 'float') return String(Number(value));
  return family === 'exact' || family === 'datetime' ? value.replace(/\.0*$|(\.\d*[1-9])0+$/, '$1') : value;
}
