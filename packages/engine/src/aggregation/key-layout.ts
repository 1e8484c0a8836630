// The key of a group's record. Numbers are packed into as few words as their ranges need. A string takes 16 bytes:
// its length and hash, then its bytes if they are at most eight, or else their address.
import { type GroupKey, physicalOf, type Range, rangeOfType, type SqlType, typeKey, WORDS } from '@quern/core';
import { canonicalFloatBits, intOf, type Scalar, type SqlValue, Text, textOf, Wide } from '@quern/functions';
import {
  CELL,
  equalBytes,
  F64,
  finishHash,
  type I32,
  type I64,
  i32,
  i64,
  type Label,
  loadPrefix,
  mixHash,
  when,
} from '@quern/wasm';
import { emptiedIfNull, keptIn } from '../compiler/vector-access.ts';

const INLINE_BYTES = 8;

interface Field {
  readonly bits: number;
  word: number;
  shift: number;
}

interface KeyFields {
  readonly type: SqlType;
  /** What is taken from an integer before it is packed. */
  readonly min: bigint;
  readonly words: readonly Field[];
  readonly isNull: Field | undefined;
  /** Which of the record's strings it is. */
  readonly string: number;
}

interface PackedString {
  /** The length and the hash. */
  readonly header: I64;
  readonly payload: I64;
}

export interface PackedKey {
  readonly words: readonly I64[];
  readonly strings: readonly PackedString[];
}

const bitsOf = ({ min, max }: Range): number => (max <= min ? 0 : (max - min).toString(2).length);

function wordsOf(scalar: Scalar, min: bigint): readonly I64[] {
  if (scalar instanceof F64) return [canonicalFloatBits(scalar)];
  return scalar instanceof Wide ? scalar.words : [intOf(scalar).sub(min)];
}

function packString(value: SqlValue): PackedString {
  const text = textOf(emptiedIfNull(value));
  const hash = value.isNull?.select(i32(0), text.hash()) ?? text.hash();
  // A long string's bytes are probably not in the cache, so they are not touched: address 0 is readable.
  const isInline = text.length.le(INLINE_BYTES);
  const payload = isInline.select(loadPrefix(isInline.select(text.address, i64(0)), text.length), text.address);
  return { header: text.length.toI64().or(hash.toI64().shl(32)), payload };
}

export class KeyLayout {
  readonly bytes: number;
  /** Covers all that the emitted code depends on. */
  readonly key: string;
  /** The bits that all but the strings take. */
  readonly packedBits: number;
  private readonly fields: readonly KeyFields[];
  private readonly stringCount: number;
  private readonly words: readonly { readonly offset: number; readonly width: 4 | 8 }[];

  constructor(keys: readonly GroupKey[], packs: boolean) {
    const field = (bits: number): Field => ({ bits, word: 0, shift: 0 });
    let stringCount = 0;
    this.fields = keys.map(({ column: { type }, range: proven }) => {
      const physical = physicalOf(type);
      const range = packs && physical === 'int64' ? (proven ?? rangeOfType(type)) : undefined;
      const wordCount = physical === 'string' ? 0 : physical === 'float64' ? 1 : WORDS[physical];
      const bits = Math.min(64, range ? bitsOf(range) : 64);
      return {
        type,
        min: range && bits < 64 ? range.min : 0n,
        words: Array.from({ length: wordCount }, () => field(bits)),
        isNull: type.nullable ? field(1) : undefined,
        string: physical === 'string' ? stringCount++ : -1,
      };
    });
    const usedBits = place(this.fields.flatMap(({ words, isNull }) => (isNull ? [...words, isNull] : words)));
    let offset = stringCount * CELL.bytes;
    this.words = usedBits.map((bits) => {
      const width = bits <= 32 ? 4 : 8;
      offset += width;
      return { offset: offset - width, width };
    });
    this.stringCount = stringCount;
    this.bytes = offset;
    this.packedBits = usedBits.reduce((sum, bits) => sum + bits, 0);
    this.key = this.fields.map(({ type, min, words }) => `${typeKey(type)} ${min} ${words[0]?.bits}`).join();
  }

  pack(values: readonly SqlValue[]): PackedKey {
    const words = this.words.map(() => i64(0));
    const strings: PackedString[] = [];
    const put = ({ word, shift }: Field, value: I64): void => {
      words[word] = words[word].or(value.shl(shift));
    };
    for (const [index, fields] of this.fields.entries()) {
      const { scalar, isNull } = values[index];
      if (fields.isNull && isNull) put(fields.isNull, isNull.toI64());
      if (scalar instanceof Text) strings.push(packString(values[index]));
      else {
        for (const [at, word] of wordsOf(scalar, fields.min).entries()) {
          put(fields.words[at], isNull?.select(i64(0), word) ?? word);
        }
      }
    }
    return { words, strings };
  }

  read(record: I64): PackedKey {
    return {
      words: this.words.map(({ offset, width }) => record.loadI64(width, offset)),
      strings: Array.from({ length: this.stringCount }, (_, index) => ({
        header: record.loadI64(8, index * CELL.bytes),
        payload: record.loadI64(8, index * CELL.bytes + CELL.address),
      })),
    };
  }

  /** The same on every worker. */
  hash({ words, strings }: PackedKey): I64 {
    return finishHash([...strings.map(({ header }) => header), ...words].reduce(mixHash, i64(0)));
  }

  jumpIfDifferent(key: PackedKey, record: I64, different: Label): void {
    const stored = this.read(record);
    const fixed = ({ words, strings }: PackedKey): I64[] => [...words, ...strings.map(({ header }) => header)];
    const theirs = fixed(stored);
    different.jumpIf(
      fixed(key)
        .reduce((bits, word, index) => bits.or(word.xor(theirs[index])), i64(0))
        .ne(0),
    );
    for (const [index, { header, payload }] of key.strings.entries()) {
      const other = stored.strings[index].payload;
      when(payload.ne(other), () => {
        different.jumpIf(header.toI32().le(INLINE_BYTES));
        different.jumpIf(equalBytes(payload, other, header.toI32()).not());
      });
    }
  }

  /** `arenaFor` gives the arena into which a key's bytes must be copied, unless they last. */
  store({ words, strings }: PackedKey, record: I64, arenaFor: (key: number) => I64 | undefined): void {
    for (const [index, { offset, width }] of this.words.entries()) record.store(width, words[index], offset);
    for (const [key, { string }] of this.fields.entries()) {
      if (string < 0) continue;
      const { header, payload } = strings[string];
      const [offset, length, arena] = [string * CELL.bytes, header.toI32(), arenaFor(key)];
      const storePayload = (value: I64): void => record.store(8, value, offset + CELL.address);
      record.store(8, header, offset);
      storePayload(payload);
      if (!arena) continue;
      when(length.gt(INLINE_BYTES), () => storePayload(textOf(keptIn(arena, new Text(payload, length))).address));
    }
  }

  /** Visits the cells of the strings that are not inline. */
  forEachLongString(record: I64, visit: (cell: I64, length: I32) => void): void {
    for (let index = 0; index < this.stringCount; index++) {
      const cell = record.add(index * CELL.bytes);
      const length = cell.loadI32(4, CELL.length);
      when(length.gt(INLINE_BYTES), () => visit(cell, length));
    }
  }

  load(record: I64, key: number): SqlValue {
    const { type, min, words, isNull: nullField, string } = this.fields[key];
    const take = ({ word, shift, bits }: Field): I64 => {
      const { width, offset } = this.words[word];
      return record
        .loadI64(width, offset)
        .shrUnsigned(shift)
        .and((1n << BigInt(bits)) - 1n);
    };
    const isNull: I32 | undefined = nullField && take(nullField).toI32();
    if (string >= 0) return { type, isNull, scalar: loadString(record.add(string * CELL.bytes)) };
    const parts = words.map(take);
    if (parts.length > 1) return { type, isNull, scalar: new Wide(parts) };
    return { type, isNull, scalar: type.kind === 'float' ? parts[0].bitsAsF64() : parts[0].add(min) };
  }
}

function loadString(cell: I64): Text {
  const length = cell.loadI32(4, CELL.length);
  const address = length.le(INLINE_BYTES).select(cell.add(CELL.address), cell.loadI64(8, CELL.address));
  return new Text(address, length, cell.loadI32(4, CELL.hash));
}

/** Puts each field, widest first, in the first word with room for it. Gives the bits used in each word. */
function place(fields: readonly Field[]): number[] {
  const usedBits: number[] = [];
  for (const field of fields.toSorted((left, right) => right.bits - left.bits)) {
    const word = usedBits.findIndex((used) => used + field.bits <= 64);
    field.word = word < 0 ? usedBits.push(0) - 1 : word;
    field.shift = usedBits[field.word];
    usedBits[field.word] += field.bits;
  }
  return usedBits;
}
