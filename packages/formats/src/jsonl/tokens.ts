// Generated code that finds the end of one JSON value. The text ends with a zero byte, at which all of it stops, and
// there is room to read and write 16 bytes beyond. A routine gives the place where it stopped, and whether all was well.
import { MAX_JSON_DEPTH } from '@quern/core';
import {
  choose,
  digitValuesAt,
  type I32,
  type I64,
  i32,
  i64,
  loadPrefix,
  loop,
  nonDigitBits,
  returnValue,
  routine,
  V128,
  variable,
  when,
  whileLoop,
} from '@quern/wasm';

const code = (character: string): number => character.charCodeAt(0);
export const byteAt = (at: I64, offset = 0): I32 => at.loadI32(1, offset);
export const isAt = (at: I64, character: string, offset = 0): I32 => byteAt(at, offset).eq(code(character));

const lanesOf = (byte: number): V128 => V128.ofBytes(new Array(16).fill(byte));
const equalTo = (bytes: V128, character: string): V128 => bytes.eq(1, lanesOf(code(character)));

/** The first place from `start` whose byte `marks` picks. `visit` sees each 16 bytes on the way. */
function find(start: I64, marks: (bytes: V128) => V128, visit?: (bytes: V128, at: I64) => void): I64 {
  const position = variable(start);
  loop(({ exit }) => {
    const at = position.get();
    const bytes = V128.load(at);
    visit?.(bytes, at);
    const found = marks(bytes).bitmask(1);
    when(found.ne(0), () => {
      position.set(at.at(found.trailingZeros()));
      exit.jump();
    });
    position.set(at.add(16));
  });
  return position.get();
}

const endsPlainText = (bytes: V128): V128 =>
  equalTo(bytes, '"')
    .or(equalTo(bytes, '\\'))
    .or(bytes.leUnsigned(1, lanesOf(0x1f)));

/** The first quote, backslash or control character. */
export const endOfPlainText = (start: I64): I64 => find(start, endsPlainText);

const nonDigitLanes = (bytes: V128): V128 =>
  bytes
    .sub(1, lanesOf(code('0')))
    .leUnsigned(1, lanesOf(9))
    .not();

/** Most numbers are short, and the next token waits for their end, which a word gives sooner than a vector does. */
export function endOfDigits(start: I64): I64 {
  const others = nonDigitBits(digitValuesAt(start));
  return choose(
    others.ne(0),
    () => start.add(others.trailingZeros().shrUnsigned(3)),
    () => find(start.add(8), nonDigitLanes),
  );
}

export const isSpace = (byte: I32, crossesLines: I32): I32 =>
  byte
    .eq(code(' '))
    .or(byte.eq(code('\t')))
    .or(byte.eq(code('\r')))
    .or(byte.eq(code('\n')).and(crossesLines));

export function skipSpace(start: I64, crossesLines: I32): I64 {
  const position = variable(start);
  when(byteAt(start).le(code(' ')), () =>
    whileLoop(
      () => isSpace(byteAt(position.get()), crossesLines),
      () => position.update((at) => at.add(1)),
    ),
  );
  return position.get();
}

/** The code unit of `\uXXXX`, or a negative number for anything else. */
const codeUnit = routine(['i64'], ['i32'], (at) => {
  let unit = isAt(at, '\\')
    .and(isAt(at, 'u', 1))
    .sub(1);
  for (let offset = 2; offset < 6; offset++) {
    const byte = byteAt(at, offset);
    const [digit, letter] = [byte.sub(code('0')), byte.or(0x20).sub(code('a'))];
    unit = unit.shl(4).or(digit.ltUnsigned(10).select(digit, letter.ltUnsigned(6).select(letter.add(10), i32(-1))));
  }
  return [unit];
});

/** Gives the end of what it wrote. */
const writeUtf8 = routine(['i64', 'i32'], ['i64'], (target, point) => {
  const continuation = (shift: number): I32 => point.shr(shift).and(0x3f).or(0x80);
  for (const [extra, limit, lead] of [
    [0, 0x80, 0],
    [1, 0x800, 0xc0],
    [2, 0x10000, 0xe0],
    [3, 0x110000, 0xf0],
  ]) {
    when(point.lt(limit), () => {
      target.store(1, point.shr(6 * extra).or(lead));
      for (let byte = 1; byte <= extra; byte++) target.store(1, continuation(6 * (extra - byte)), byte);
      returnValue(target.add(extra + 1));
    });
  }
  return [target];
});

const SIMPLE_ESCAPES = Object.entries({ '/': '/', '"': '"', '\\': '\\', n: '\n', t: '\t', r: '\r', b: '\b', f: '\f' });

/** Copies a string's characters to `target`. Gives its closing quote, and the copy's end, which is 0 for a bad string. */
export const unescapeString = routine(['i64', 'i64'], ['i64', 'i64'], (start, target) => {
  const [position, written] = [variable(start), variable(target)];
  loop(({ exit, next }) => {
    const shift = written.get().sub(position.get());
    const at = find(position.get(), endsPlainText, (bytes, from) => bytes.storeAt(from.add(shift)));
    const to = at.add(shift);
    position.set(at);
    when(isAt(at, '"'), () => returnValue(at, to));
    exit.jumpIf(isAt(at, '\\').not());
    for (const [letter, meaning] of SIMPLE_ESCAPES) {
      when(isAt(at, letter, 1), () => {
        to.store(1, i32(code(meaning)));
        position.set(at.add(2));
        written.set(to.add(1));
        next.jump();
      });
    }
    const [unit] = codeUnit(at);
    exit.jumpIf(unit.lt(0).or(unit.shr(10).eq(0xdc00 >> 10)));
    const isPair = unit.shr(10).eq(0xd800 >> 10);
    const point = variable(unit);
    when(isPair, () => {
      const [low] = codeUnit(at.add(6));
      exit.jumpIf(low.shr(10).ne(0xdc00 >> 10));
      point.set(unit.and(0x3ff).shl(10).or(low.and(0x3ff)).add(0x10000));
    });
    written.set(writeUtf8(to, point.get())[0]);
    position.set(at.add(isPair.select(i64(12), i64(6))));
  });
  return [position.get(), i64(0)];
});

export const startsWith = (at: I64, word: string): I32 =>
  loadPrefix(at, i32(word.length)).eq(Buffer.from(word.padEnd(8, '\0')).readBigInt64LE());

/** A number or a word. Python writes NaN and infinities bare. Gives `start` if it is neither. */
export const endOfLiteral = routine(['i64'], ['i64'], (start) => {
  const unsigned = start.at(isAt(start, '-'));
  const position = variable(endOfDigits(unsigned));
  when(position.get().eq(unsigned), () => {
    for (const word of ['null', 'true', 'false', 'NaN'])
      when(startsWith(start, word), () => returnValue(start.add(word.length)));
    returnValue(startsWith(unsigned, 'Infinity').select(unsigned.add('Infinity'.length), start));
  });
  const requireDigits = (from: I64): void => {
    position.set(endOfDigits(from));
    when(position.get().eq(from), () => returnValue(start));
  };
  when(isAt(position.get(), '.'), () => requireDigits(position.get().add(1)));
  const at = position.get();
  when(byteAt(at).or(0x20).eq(code('e')), () => requireDigits(at.add(1).at(isAt(at, '-', 1).or(isAt(at, '+', 1)))));
  return [position.get()];
});

type EndOfValue = (start: I64, scratch: I64, depth: I32, crossesLines: I32) => [I64, I32];

/** Checks a value inside an array or object, or one of those itself. Its strings are unescaped into `scratch`. */
export const endOfNested: EndOfValue = routine(
  ['i64', 'i64', 'i32', 'i32'],
  ['i64', 'i32'],
  (start, scratch, depth, crossesLines) => {
    const failIf = (condition: I32, at: I64): void => when(condition, () => returnValue(at, i32(0)));
    when(isAt(start, '"'), () => {
      const [stop, copyEnd] = unescapeString(start.add(1), scratch);
      failIf(copyEnd.isZero(), stop);
      returnValue(stop.add(1), i32(1));
    });
    const isObject = isAt(start, '{');
    when(isObject.or(isAt(start, '[')).not(), () => {
      const [end] = endOfLiteral(start);
      // A JSON column could hold none of these.
      const digits = start.at(isAt(start, '-'));
      const hasLeadingZero = isAt(digits, '0').and(byteAt(digits, 1).sub(code('0')).ltUnsigned(10));
      failIf(end.eq(start).or(isAt(digits, 'N')).or(isAt(digits, 'I')).or(hasLeadingZero), start);
      returnValue(end, i32(1));
    });
    failIf(depth.eq(MAX_JSON_DEPTH), start);
    const closer = isObject.select(i32(code('}')), i32(code(']')));
    const position = variable(skipSpace(start.add(1), crossesLines));
    const takeValue = (): void => {
      const [stop, isWhole] = endOfNested(position.get(), scratch, depth.add(1), crossesLines);
      failIf(isWhole.not(), stop);
      position.set(skipSpace(stop, crossesLines));
    };
    const takeMark = (mark: string): void => {
      failIf(isAt(position.get(), mark).not(), position.get());
      position.update((at) => skipSpace(at.add(1), crossesLines));
    };
    when(byteAt(position.get()).ne(closer), () =>
      loop(({ exit }) => {
        when(isObject, () => {
          failIf(isAt(position.get(), '"').not(), position.get());
          takeValue();
          takeMark(':');
        });
        takeValue();
        exit.jumpIf(byteAt(position.get()).eq(closer));
        takeMark(',');
      }),
    );
    return [position.get().add(1), i32(1)];
  },
);
