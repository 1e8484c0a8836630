// Generated code that writes one field of a text file. Each function takes where to write and gives where it stopped.
// Bytes move sixteen at a time, so it may write that many beyond.
import { type DelimitedEncoding, isJson, type SqlType } from '@quern/core';
import { floatOf, maxNumberBytes, printNumber, type SqlValue, Text, textOf } from '@quern/functions';
import {
  block,
  choose,
  type I32,
  type I64,
  i32,
  i64,
  StaticMemory,
  V128,
  variable,
  when,
  whileLoop,
  writeBytes,
} from '@quern/wasm';

/** How the values of one column are written. */
export interface FieldStyle {
  /** Equal for two styles exactly when they emit the same code for a type. */
  readonly key: string;
  readonly nullText: string;
  /** The most bytes that one byte of a value becomes. */
  readonly growth: number;
  /** The value is not NULL. */
  write(target: I64, value: SqlValue): I64;
}

const [QUOTE, BACKSLASH, APOSTROPHE, SPACE, ZERO, RETURN] = Buffer.from('"\\\' 0\r');
const BYTE_ORDER_MARK = Buffer.from('\ufeff');
const FORMULA_STARTS = [...Buffer.from('=+-@\t\r')];
const IN_NUMBERS = /[0-9.eNaInfity-]/;

export function writeText(target: I64, text: string): I64 {
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += 16) V128.ofBytes(bytes.subarray(at)).storeAt(target, at);
  return target.add(bytes.length);
}

function writePair(target: I64, first: I32, second: I32): I64 {
  target.store(2, first.or(second.shl(8)));
  return target.add(2);
}

const writeAsIs = (target: I64, { address, length }: Text): I64 => writeBytes(target, address, length.toI64());
const firstBytesOf = (...texts: string[]): number[] => texts.flatMap((text) => Buffer.from(text)[0] ?? []);
const isAmong = (byte: I32, bytes: readonly number[]): I32 =>
  bytes.reduce((found, other) => found.or(byte.eq(other)), i32(0));
const lanesAmong = (lanes: V128, bytes: readonly number[]): V128 =>
  bytes.map((byte) => lanes.eq(1, V128.splat(1, i32(byte)))).reduce((left, right) => left.or(right));

/** Copies text, and has `replace` write each byte that `marks` picks out. */
function writeReplacing(
  target: I64,
  text: Text,
  marks: (lanes: V128) => V128,
  replace: (target: I64, byte: I32) => I64,
): I64 {
  const [from, to, end] = [variable(text.address), variable(target), text.address.at(text.length)];
  whileLoop(
    () => from.get().lt(end),
    ({ next }) => {
      const [lanes, left] = [V128.load(from.get()), end.sub(from.get())];
      lanes.storeAt(to.get());
      const marked = marks(lanes);
      when(marked.anyTrue(), () => {
        const first = marked.bitmask(1).trailingZeros().toI64();
        when(first.lt(left), () => {
          to.set(replace(to.get().add(first), from.get().add(first).loadI32(1)));
          from.update((address) => address.add(first).add(1));
          next.jump();
        });
      });
      to.update((address) => address.add(left.lt(16).select(left, i64(16))));
      from.update((address) => address.add(16));
    },
  );
  return to.get();
}

const jsonEscapeOf = (byte: number): string => JSON.stringify(String.fromCharCode(byte)).slice(1, -1);

function writeJsonString(target: I64, text: Text): I64 {
  // A word for each byte: its escape, and the length of that in the last byte.
  const table = Buffer.alloc(8 * (BACKSLASH + 1));
  for (let byte = 0; byte <= BACKSLASH; byte++) table[8 * byte + 7] = table.write(jsonEscapeOf(byte), 8 * byte);
  const escapes = new StaticMemory(table).address();
  const marks = (lanes: V128): V128 =>
    lanesAmong(lanes, [QUOTE, BACKSLASH]).or(lanes.leUnsigned(1, V128.splat(1, i32(SPACE - 1))));
  const end = writeReplacing(writeText(target, '"'), text, marks, (at, byte) => {
    const word = escapes.at(byte, 8).loadI64();
    at.store(8, word);
    return at.add(word.shrUnsigned(56));
  });
  return writeText(end, '"');
}

export const JSON_STYLE: FieldStyle = {
  key: 'json',
  nullText: 'null',
  growth: jsonEscapeOf(0).length,
  write(target, value) {
    if (value.type.kind === 'string') return (isJson(value.type) ? writeAsIs : writeJsonString)(target, textOf(value));
    if (value.type.kind !== 'float') return printNumber(target, value);
    // JSON has no number for NaN or an infinity, so they become strings.
    const isNumber = floatOf(value).abs().lt(Number.POSITIVE_INFINITY);
    const quoteOthers = (at: I64): I64 => isNumber.select(at, writeText(at, '"'));
    return quoteOthers(printNumber(quoteOthers(target), value));
  },
};

/** Whether a reader might trim the text, or take it for NULL, if it were not enclosed. */
function isAmbiguous({ address, length }: Text): I32 {
  const isPadded = () =>
    address
      .at(length)
      .sub(1)
      .loadI32(1)
      .eq(SPACE)
      .or(isAmong(address.loadI32(1), [SPACE, BACKSLASH]));
  const spellsNull = () => length.eq(4).and(address.loadI32().eq(Buffer.from('NULL').readInt32LE()));
  return choose(
    length.isZero(),
    () => i32(1),
    () => isPadded().or(spellsNull()),
  );
}

/** A load takes a byte order mark at the start of a file, and a carriage return at the end of a line, for layout. */
function guardEdges(target: I64, { address, length }: Text, escapeText: string, write: (target: I64) => I64): I64 {
  const start = variable(target);
  when(length.ge(BYTE_ORDER_MARK.length), () => {
    const isMarked = address.loadI32().and(0xffffff).eq(BYTE_ORDER_MARK.readUIntLE(0, 3));
    when(isMarked, () => start.set(writeText(target, escapeText)));
  });
  const end = variable(write(start.get()));
  when(length.gt(0), () => {
    when(address.at(length).sub(1).loadI32(1).eq(RETURN), () => end.set(writeText(end.get().sub(1), `${escapeText}r`)));
  });
  return end.get();
}

/** Of a column whose type was `source` before any cast to text. */
export function delimitedStyle(encoding: DelimitedEncoding, source: SqlType): FieldStyle {
  const { fieldTerminator, lineTerminator, enclosure, encloses, escaping, nullText } = encoding;
  const isNumber = ['integer', 'decimal', 'float'].includes(source.kind);
  const isEnclosed = enclosure !== '' && (encloses === 'all' || (encloses === 'strings' && !isNumber));
  const guardsFormulas = encoding.spreadsheet && source.kind === 'string';
  const special =
    escaping === 'doubled'
      ? firstBytesOf(enclosure, fieldTerminator, lineTerminator, '\r', '\n')
      : firstBytesOf(escaping.character, isEnclosed ? enclosure : fieldTerminator, lineTerminator, '\0');

  function writeEscaped(target: I64, text: Text): I64 {
    if (escaping === 'doubled') {
      const marks = (lanes: V128): V128 => lanesAmong(lanes, firstBytesOf(enclosure));
      return writeReplacing(target, text, marks, (at, byte) => writePair(at, byte, byte));
    }
    if (escaping.character === '') return writeAsIs(target, text);
    const replace = (at: I64, byte: I32): I64 =>
      writePair(at, i32(escaping.character.charCodeAt(0)), byte.isZero().select(i32(ZERO), byte));
    const write = (at: I64): I64 => writeReplacing(at, text, (lanes) => lanesAmong(lanes, special), replace);
    return isEnclosed || special.includes(RETURN) ? write(target) : guardEdges(target, text, escaping.character, write);
  }

  function writeString(target: I64, text: Text): I64 {
    const isFormula = guardsFormulas ? text.length.gt(0).and(isAmong(text.address.loadI32(1), FORMULA_STARTS)) : i32(0);
    const writeWithin = (edge: string): I64 => {
      const start = writeText(target, edge);
      if (guardsFormulas) start.store(1, i32(APOSTROPHE));
      return writeText(writeEscaped(start.at(isFormula), text), edge);
    };
    if (encloses !== 'needed') return writeWithin(isEnclosed ? enclosure : '');
    // Most text needs no enclosure, so it is copied in the hope of that, and written again if not.
    const end = variable(target);
    block((written) => {
      block((needsEnclosure) => {
        needsEnclosure.jumpIf(isAmbiguous(text).or(isFormula));
        const giveUp = (at: I64): I64 => {
          needsEnclosure.jump();
          return at;
        };
        end.set(writeReplacing(target, text, (lanes) => lanesAmong(lanes, special), giveUp));
        written.jump();
      });
      end.set(writeWithin(enclosure));
    });
    return end.get();
  }

  return {
    key: JSON.stringify([encoding, isEnclosed, guardsFormulas]),
    nullText,
    growth: 2,
    write(target, value) {
      if (value.type.kind === 'string') return writeString(target, textOf(value));
      if (!isEnclosed && !IN_NUMBERS.test(String.fromCharCode(...special))) return printNumber(target, value);
      const digits = new StaticMemory(maxNumberBytes(value.type) + 8).address();
      return writeString(target, new Text(digits, printNumber(digits, value).sub(digits).toI32()));
    },
  };
}
