// The weights by which each collation orders characters. scripts/collation-tables.ts writes the tables.
import { readFileSync } from 'node:fs';
import { brotliDecompressSync } from 'node:zlib';
import { type Collation, MAX_STRING_BYTES, QuernError } from '@quern/core';

/** The 16-bit weights of a character at one level of comparison. A character that is ignored there has none. */
export type Level = (codePoint: number) => readonly number[];

export const WEIGHT_BYTES = 2;
const LAST_BASIC_CHARACTER = 0xffff;
/** The older collations take all characters beyond the basic plane, such as emoji, for this one. */
const REPLACEMENT_WEIGHT = [0xfffd];

/** A table is 16-bit words. Each entry has two for the step from the last code point, a count, and that many weights. */
function readTable(name: string): Map<number, number[]> {
  const bytes = brotliDecompressSync(readFileSync(new URL(`tables/${name}.br`, import.meta.url)));
  const table = new Map<number, number[]>();
  for (let [at, codePoint] = [0, 0]; at < bytes.length; ) {
    codePoint += bytes.readUInt32LE(at);
    const weights = new Array<number>(bytes.readUInt16LE(at + 4));
    at += 6;
    for (let index = 0; index < weights.length; index++, at += 2) weights[index] = bytes.readUInt16LE(at);
    table.set(codePoint, weights);
  }
  return table;
}

function tabulated(name: string, otherwise: Level): Level {
  let table: Map<number, number[]> | undefined;
  return (codePoint) => {
    table ??= readTable(name);
    return table.get(codePoint) ?? otherwise(codePoint);
  };
}

/** What a table leaves out sorts by its code point, with the common ideographs first and then the rare ones. */
const implicitWeights =
  (isCommon: (codePoint: number) => boolean, isRare: (codePoint: number) => boolean): Level =>
  (codePoint) => {
    const base = isCommon(codePoint) ? 0xfb40 : isRare(codePoint) ? 0xfb80 : 0xfbc0;
    return [base + (codePoint >> 15), (codePoint & 0x7fff) | 0x8000];
  };

const within = (first: number, last: number) => (codePoint: number) => codePoint >= first && codePoint <= last;

export const olderImplicitWeights = implicitWeights(within(0x4e00, 0x9fa5), within(0x3400, 0x4db5));
const newerImplicitWeights = implicitWeights(within(0x4e00, 0x9fd5), (codePoint) =>
  /\p{Unified_Ideograph}/u.test(String.fromCodePoint(codePoint)),
);

const basicPlaneOnly =
  (level: Level): Level =>
  (codePoint) =>
    codePoint > LAST_BASIC_CHARACTER ? REPLACEMENT_WEIGHT : level(codePoint);

/** The blocks in which utf8mb4_general_ci knows of case and accents. */
const GENERAL_LETTERS =
  /\u0345|[\0-\u0233\u0250-\u0292\u0386-\u03f3\u0400-\u04f9\u0531-\u0586\u1e00-\u1ffc\u2170-\u217f\u24d0-\u24e9\uff41-\uff5a]/;
/** Letters in those blocks whose capitals came into Unicode after the collation was made. */
const LATER_CAPITALS = /[ƀƚƛƞɐɑɒɜɡɤɥɦɪɫɬɱɽʂʇʉʌϗϙϳҋӆӊӎӏӷỻỽỿ]/;

/** The capital of the letter without its accents. */
function generalWeight(codePoint: number): number[] {
  const character = String.fromCodePoint(codePoint);
  if (!GENERAL_LETTERS.test(character) || LATER_CAPITALS.test(character)) return [codePoint];
  // The lunate sigma is a sigma, and a letter that Unicode lists twice keeps its accent in its second place.
  const parts = character.normalize(character === 'ϲ' ? 'NFKD' : 'NFD');
  const isListedTwice = character.normalize('NFC') !== character;
  const losesAccents = !isListedTwice && /^\p{L}/u.test(parts) && !/[йЙ]/.test(character);
  const capital = (losesAccents ? parts[0] : character).toUpperCase();
  return [capital.length === 1 || character === 'ß' ? capital.charCodeAt(0) : codePoint];
}

function remembered(level: Level): Level {
  const known = new Map<number, readonly number[]>();
  return (codePoint) => {
    const weights = known.get(codePoint) ?? level(codePoint);
    known.set(codePoint, weights);
    return weights;
  };
}

const letters = tabulated('uca-13.0.0-letters', newerImplicitWeights);
const accents = tabulated('uca-13.0.0-accents', () => [0x20]);
const cases = tabulated('uca-13.0.0-cases', () => [0x02]);

/** Later levels only break ties. A collation without any compares bytes. */
export const LEVELS: Readonly<Record<Collation, readonly Level[]>> = {
  utf8mb4_0900_bin: [],
  utf8mb4_bin: [],
  utf8mb4_0900_ai_ci: [letters],
  utf8mb4_0900_as_ci: [letters, accents],
  utf8mb4_0900_as_cs: [letters, accents, cases],
  utf8mb4_general_ci: [basicPlaneOnly(remembered(generalWeight))],
  utf8mb4_unicode_ci: [basicPlaneOnly(tabulated('uca-4.0.0', olderImplicitWeights))],
  utf8mb4_unicode_520_ci: [tabulated('uca-5.2.0', olderImplicitWeights)],
};

/** Each level's weights with their high bytes first. A zero, which is less than any weight, ends a level. */
export function weigh(text: string, collation: Collation): Buffer {
  const levels = LEVELS[collation];
  let [key, length] = [Buffer.allocUnsafe((text.length + 1) * levels.length * WEIGHT_BYTES), 0];
  const add = (weight: number): void => {
    if (length >= MAX_STRING_BYTES)
      throw new QuernError('stringTooLarge', `A text is too long to compare under ${collation}`);
    if (length === key.length) key = Buffer.concat([key], 2 * length);
    length = key.writeUInt16BE(weight, length);
  };
  for (const level of levels) {
    for (const character of text) for (const weight of level(character.codePointAt(0) ?? 0)) add(weight);
    add(0);
  }
  return key.subarray(0, length);
}

/** Equal for two texts exactly when the collation takes them for equal, trailing spaces aside. */
export const identityOf = (text: string, collation: Collation): string =>
  LEVELS[collation].length === 0 ? text : weigh(text, collation).toString('latin1');
