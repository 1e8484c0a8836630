// Numbers written in other bases, or with their digits in groups.
import { BIGINT, DOUBLE, formatValue, literal, MAX_SCALE, notSupported, TEXT, type Value } from '@quern/core';
import { F64 } from '@quern/wasm';
import { nullable, strictCall, textLiteral } from '../binding.ts';
import { asInteger, asNumber, asString } from '../conversion.ts';
import type { ScalarFunction } from '../declaration.ts';
import { callEvaluator } from '../evaluator.ts';
import { bindCall } from '../registry.ts';
import { bufferOf } from '../text/arguments.ts';
import { Bounds } from './bounds.ts';
import { carried } from './carried.ts';
import { placesWithin, roundFloat } from './rounding.ts';

const groupingByPlaces: Intl.NumberFormat[] = [];

/** Given as text, a number keeps all its digits, and a half is rounded away from zero. */
function withGroups(number: string, places: number): string {
  groupingByPlaces[places] ??= new Intl.NumberFormat('en-US', {
    minimumFractionDigits: places,
    maximumFractionDigits: places,
    signDisplay: 'negative',
  });
  return groupingByPlaces[places].format(number as Intl.StringNumericLiteral);
}

/** The mark between groups of digits and the decimal point. MySQL's are not always those of Intl. */
const LOCALE_MARKS = new Map(
  [
    [',', '.', 'en_US en_GB en_AU en_CA en_NZ ja_JP ko_KR zh_CN zh_TW'],
    ['.', ',', 'de_DE'],
    ['', ',', 'es_ES fr_FR it_IT pt_BR'],
    [' ', ',', 'ru_RU'],
  ].flatMap(([group, point, locales]) => locales.split(' ').map((locale) => [locale.toLowerCase(), { group, point }])),
);

function inLocale(number: string, locale: string): string {
  const marks = LOCALE_MARKS.get(locale.toLowerCase());
  if (!marks) throw notSupported(`FORMAT with the locale '${locale.slice(0, 64)}'`);
  return number.replace(/[,.]/g, (mark) => (mark === ',' ? marks.group : marks.point));
}

const format: ScalarFunction = {
  name: 'format',
  doc: {
    usage: 'FORMAT(x, places[, locale])',
    summary: "x rounded to 0 to 30 places, as text such as `1,234.50`, or `1.234,50` for `'de_DE'`.",
  },
  arity: [2, 3],
  bind([value, places, given], session) {
    const locale = given ? [bindCall('ifnull', [asString(given), textLiteral('en_US')], session)] : [];
    return strictCall('format', [carried(asNumber(value)), asInteger(places), ...locale], TEXT);
  },
  emit([value, places, ...locale]) {
    const kept = { type: BIGINT, scalar: placesWithin(places, 0, MAX_SCALE) };
    const number =
      value.scalar instanceof F64 ? { type: DOUBLE, scalar: roundFloat(value.scalar, kept, 'nearest') } : value;
    const { type } = number;
    const print = ([held, count, name]: readonly Value[]): Value => {
      const text = withGroups(typeof held === 'bigint' ? formatValue(held, type) : String(held), Number(count));
      return Buffer.from(name ? inLocale(text, bufferOf(name).toString()) : text);
    };
    return callEvaluator(print, [number, kept, ...locale], TEXT).scalar;
  },
};

const WORD_SPAN = 1n << 64n;
const isBase = (base: number): boolean => Math.abs(base) >= 2 && Math.abs(base) <= 36;

/** Reads up to the first character that is no digit. A number too large for 64 bits becomes the largest. */
function readWord(text: string, base: number, signed: boolean): bigint {
  const [prefix = '', sign] = /^[\t-\r ]*([+-]?)0*/.exec(text) ?? [];
  let magnitude = 0n;
  for (let at = prefix.length; at < text.length && magnitude < WORD_SPAN; at++) {
    const digit = Number.parseInt(text[at], base);
    if (Number.isNaN(digit)) break;
    magnitude = magnitude * BigInt(base) + BigInt(digit);
  }
  const value = sign === '-' ? -magnitude : magnitude;
  if (!signed) return magnitude < WORD_SPAN ? value : WORD_SPAN - 1n;
  if (BigInt.asIntN(64, value) === value) return value;
  return Bounds.of(BIGINT)[value < 0n ? 'min' : 'max'];
}

const convertBase: ScalarFunction = {
  name: 'conv',
  doc: {
    usage: 'CONV(digits, from, to)',
    summary: 'A 64-bit integer in another base, from 2 to 36. It has a sign where the base is negative.',
  },
  arity: [3, 3],
  bind: ([digits, ...bases]) =>
    strictCall('conv', [asString(digits), ...bases.map(asInteger)], nullable({ ...TEXT, maxLength: 65 })),
  evaluator:
    () =>
    ([digits, ...bases]) => {
      const [text, [from, to]] = [bufferOf(digits).toString('latin1'), bases.map(Number)];
      if (text === '' || !isBase(from) || !isBase(to)) return null;
      const word = readWord(text, Math.abs(from), from < 0);
      const value = to < 0 ? BigInt.asIntN(64, word) : BigInt.asUintN(64, word);
      return Buffer.from(value.toString(Math.abs(to)).toUpperCase());
    },
};

const inBase = (name: string, base: bigint): ScalarFunction => ({
  name,
  doc: { usage: `${name.toUpperCase()}(x)`, summary: `An integer's 64 bits in base ${base}.` },
  arity: [1, 1],
  bind: ([value], session) => convertBase.bind([value, literal(10n, BIGINT), literal(base, BIGINT)], session),
});

export const notationFunctions: readonly ScalarFunction[] = [format, convertBase, inBase('bin', 2n), inBase('oct', 8n)];
