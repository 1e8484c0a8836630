// Numbers, truth values and missing values, as people and their programs write them.
export type Separator = '.' | ',';

export interface SpelledNumber {
  readonly sign: '' | '+' | '-';
  readonly whole: string;
  readonly fraction: string;
  readonly exponent: string | undefined;
}

/** Thousands are set apart in threes, or in India's twos and then a three. */
function numberPattern(point: string, mark: string): RegExp {
  const threes = String.raw`[1-9]\d{0,2}(?<mark>[${mark}'’ \u00a0\u2009\u202f])\d{3}(?:\k<mark>\d{3})*`;
  const lakhs = mark === ',' ? String.raw`|[1-9]\d?(?:,\d\d)+,\d{3}` : '';
  const digits = String.raw`(?=[${point}]?\d)(?<whole>\d*|${threes}${lakhs})(?:[${point}](?<fraction>\d*))?`;
  return new RegExp(String.raw`^(?<sign>[-+−]?)${digits}(?:e(?<exponent>[-+]?\d+))?$`, 'i');
}

const PATTERNS = { '.': numberPattern('.', ','), ',': numberPattern(',', '.') };
/** Accountants put a negative amount in brackets, and some systems print the sign last. */
const UNUSUAL_NEGATIVE = /^\(([\d.,][^()]*)\)$|^([\d.,].*)-$/;

/** `text` has no padding. */
export function spelledNumber(text: string, separator: Separator): SpelledNumber | undefined {
  const parts = PATTERNS[separator].exec(text.replace(UNUSUAL_NEGATIVE, '-$1$2'))?.groups;
  if (!parts) return undefined;
  return {
    sign: parts.sign === '' || parts.sign === '+' ? parts.sign : '-',
    whole: parts.whole.replace(/\D/g, ''),
    fraction: parts.fraction ?? '',
    exponent: parts.exponent,
  };
}

/** As SQL spells it. */
export const plainNumber = ({ sign, whole, fraction, exponent }: SpelledNumber): string =>
  `${sign}${whole || '0'}${fraction && `.${fraction}`}${exponent ? `e${exponent}` : ''}`;

export function nonFiniteNumber(text: string): number | undefined {
  if (/^[-+]?nan$/i.test(text)) return Number.NaN;
  if (!/^[-+−]?(inf|infinity|∞)$/i.test(text)) return undefined;
  return /^[-−]/.test(text) ? -Infinity : Infinity;
}

/** Where a column is not known to hold truth values, only `true` and `false` are clear enough. */
export function spelledTruth(text: string, isBoolean: boolean): bigint | undefined {
  if ((isBoolean ? /^(true|t|yes|y|on)$/i : /^true$/i).test(text)) return 1n;
  return (isBoolean ? /^(false|f|no|n|off)$/i : /^false$/i).test(text) ? 0n : undefined;
}

/** Whether it stands for NULL in a column that is not text. */
export const isMissingValue = (text: string): boolean => /^(|na|#?n\/a|null|none|\\N)$/i.test(text);
