// LIKE. Between its percent signs, a pattern has pieces that each match a fixed number of characters. The first
// match of such a piece leaves the most text for the rest, so no earlier piece is ever tried again.
import { BOOLEAN, QuernError, type Value } from '@quern/core';
import {
  block,
  callHost,
  choose,
  equalBytes,
  type I32,
  type I64,
  i32,
  i64,
  type Label,
  loop,
  returnValue,
  routine,
  type Variable,
  variable,
  when,
} from '@quern/wasm';
import { conditionRange, isNullLiteral, literalText, strictCall, textLiteral } from '../binding.ts';
import { comparingCollation } from '../collation/coercion.ts';
import { foldedPattern, foldedText, foldsCharacters } from '../collation/folding.ts';
import { asString } from '../conversion.ts';
import type { ScalarFunction } from '../declaration.ts';
import { checkStillWanted } from '../evaluator.ts';
import { Text, textOf } from '../sql-value.ts';
import { anyBinary, bufferOf } from './arguments.ts';
import { characterBytes, isContinuation } from './characters.ts';
import { endsEarly, forEachPiece, textUntil } from './delimiters.ts';
import { findBytes, findText, hasBytesAt } from './find-bytes.ts';
import { MAX_SHORT_NEEDLE_BYTES } from './find-long.ts';
import { textBetween } from './results.ts';

const [PERCENT, UNDERSCORE] = Buffer.from('%_');

/** Bytes that stand for themselves, or any one character. */
type Token = Uint8Array | 'any';
type Piece = Token[];

/** A pattern with more is walked at run time, so that code does not grow with it. */
const MAX_WILDCARDS = 32;

/** A piece with `_` may be compared in full at every place, which only the walker bounds. */
const isCostlyToFind = (piece: Piece): boolean =>
  piece.length > 1 &&
  piece.reduce((sum, token) => sum + (token === 'any' ? 1 : token.length), 0) > MAX_SHORT_NEEDLE_BYTES;

/** `%_` means the same as `_%` and is read so, and therefore no piece but the first starts with `_`. */
function parsePattern(pattern: Buffer, escapeText: Buffer): Piece[] | undefined {
  const pieces: Piece[] = [[]];
  const literals = Buffer.alloc(pattern.length);
  let [start, end, wildcards] = [0, 0, 0];
  const endLiteral = (): void => {
    if (end > start) pieces[pieces.length - 1].push(literals.subarray(start, end));
    start = end;
  };
  for (let at = 0; at < pattern.length; at++) {
    const mayEscape = pattern[at] === escapeText[0] && at + escapeText.length < pattern.length;
    const isEscaped = mayEscape && escapeText.equals(pattern.subarray(at, at + escapeText.length));
    if (isEscaped) at += escapeText.length;
    if (isEscaped || (pattern[at] !== PERCENT && pattern[at] !== UNDERSCORE)) {
      literals[end++] = pattern[at];
      continue;
    }
    if (++wildcards > MAX_WILDCARDS) return undefined;
    endLiteral();
    const followsPercent = pieces.length > 1 && pieces[pieces.length - 1].length === 0;
    if (pattern[at] === UNDERSCORE) pieces[pieces.length - (followsPercent ? 2 : 1)].push('any');
    else if (!followsPercent) pieces.push([]);
  }
  endLiteral();
  return pieces.slice(1, -1).some(isCostlyToFind) ? undefined : pieces;
}

/** The part of a text that no piece has taken yet. */
class Remainder {
  readonly start: Variable<I64>;
  readonly end: Variable<I64>;
  private readonly binary: boolean;

  constructor(text: Text, binary: boolean) {
    this.start = variable(text.address);
    this.end = variable(text.address.at(text.length));
    this.binary = binary;
  }

  takeFromStart(piece: Piece, mismatch: Label): void {
    for (const token of piece) {
      const start = this.start.get();
      const next = token === 'any' ? start.at(characterBytes(start, this.binary)) : start.add(token.length);
      mismatch.jumpIf(next.gt(this.end.get()));
      if (token !== 'any') mismatch.jumpIf(hasBytesAt(start, token).not());
      this.start.set(next);
    }
  }

  takeFromEnd(piece: Piece, mismatch: Label): void {
    const shorten = (bytes: number): I64 => {
      this.end.update((end) => end.sub(bytes));
      mismatch.jumpIf(this.end.get().lt(this.start.get()));
      return this.end.get();
    };
    for (const token of piece.toReversed()) {
      if (token !== 'any') mismatch.jumpIf(hasBytesAt(shorten(token.length), token).not());
      else if (this.binary) shorten(1);
      else loop(({ exit }) => exit.jumpIf(isContinuation(shorten(1).loadI32(1)).not()));
    }
  }

  takeFirstMatch([first, ...rest]: Piece, mismatch: Label): void {
    if (first === 'any') throw new Error('A piece that is searched for starts with bytes');
    loop(({ exit }) => {
      const start = this.start.get();
      const offset = findBytes(start, this.end.get().sub(start), first);
      mismatch.jumpIf(offset.lt(0));
      const found = start.add(offset);
      block((tryLater) => {
        this.start.set(found.add(first.length));
        this.takeFromStart(rest, tryLater);
        exit.jump();
      });
      this.start.set(found.add(1));
    });
  }
}

function matchPieces(text: Text, [first, ...others]: readonly Piece[], binary: boolean): I32 {
  const [matches, remainder] = [variable(i32(0)), new Remainder(text, binary)];
  const last = others.pop();
  block((mismatch) => {
    remainder.takeFromStart(first, mismatch);
    if (last) remainder.takeFromEnd(last, mismatch);
    else mismatch.jumpIf(remainder.start.get().ne(remainder.end.get()));
    for (const piece of others) remainder.takeFirstMatch(piece, mismatch);
    matches.set(i32(1));
  });
  return matches.get();
}

/** Not 0, which may be the address of an empty pattern. */
const NO_RETRY = -1;

/** Of text that matched in part and is read again. It can grow as the product of the two lengths. */
const MAX_REREAD_BYTES = 2 ** 30;
const REREAD_BYTES_PER_CHECK = 2 ** 22;

function checkRereading(bytes: number): void {
  checkStillWanted();
  if (bytes <= MAX_REREAD_BYTES) return;
  const problem = `LIKE has compared over ${MAX_REREAD_BYTES} bytes of one value in vain`;
  throw new QuernError('tooMuchWork', `${problem}. Use a shorter pattern, or LOCATE`);
}

/** Walks the text and the pattern together. At a mismatch, the latest `%` takes one more character. */
const walker = (binary: boolean) =>
  routine(
    ['i64', 'i64', 'i64', 'i64', 'i64', 'i32'],
    ['i32'],
    (start, end, pattern, patternEnd, escapeText, escapeLength) => {
      const [cursor, token] = [variable(start), variable(pattern)];
      const [retryCursor, retryToken] = [variable(start), variable(i64(NO_RETRY))];
      const [reread, nextCheck] = [variable(i32(0)), variable(i32(REREAD_BYTES_PER_CHECK))];
      const escapes = (at: I64): I32 =>
        choose(
          at.loadI32(1).eq(escapeText.loadI32(1)).and(escapeLength.gt(0)).and(at.at(escapeLength).lt(patternEnd)),
          () => equalBytes(at, escapeText, escapeLength),
          () => i32(0),
        );
      loop(({ next }) => {
        const [position, hasText] = [cursor.get(), cursor.get().lt(end)];
        when(token.get().lt(patternEnd), () => {
          const isEscaped = escapes(token.get());
          const at = token.get().at(escapeLength.mul(isEscaped));
          const byte = at.loadI32(1);
          const isWildcard = (wildcard: number): I32 => byte.eq(wildcard).and(isEscaped.not());
          token.set(at.add(1));
          when(isWildcard(PERCENT), () => {
            retryToken.set(token.get());
            retryCursor.set(position);
            next.jump();
          });
          when(hasText.not(), () => returnValue(i32(0)));
          const isAny = isWildcard(UNDERSCORE);
          cursor.set(position.at(isAny.select(characterBytes(position, binary), i32(1))));
          next.jumpIf(isAny.or(byte.eq(position.loadI32(1))));
        });
        when(hasText.not().or(retryToken.get().eq(patternEnd)), () => returnValue(i32(1)));
        when(retryToken.get().eq(NO_RETRY), () => returnValue(i32(0)));
        reread.update((bytes) => bytes.add(position.sub(retryCursor.get()).toI32()));
        when(reread.get().gt(nextCheck.get()), () => {
          callHost(['i32'], [], checkRereading, reread.get());
          nextCheck.set(reread.get().add(REREAD_BYTES_PER_CHECK));
        });
        retryCursor.update((address) => address.at(characterBytes(address, binary)));
        cursor.set(retryCursor.get());
        token.set(retryToken.get());
      });
      return [i32(0)];
    },
  );

const [walkBytes, walkCharacters] = [walker(true), walker(false)];

function matchByWalking([text, pattern, escapeText]: readonly Text[], binary: boolean): I32 {
  const ends = ({ address, length }: Text) => [address, address.at(length)] as const;
  return (binary ? walkBytes : walkCharacters)(
    ...ends(text),
    ...ends(pattern),
    escapeText.address,
    escapeText.length,
  )[0];
}

/** For a pattern that is not known until the code runs, and has neither `_` nor an escape. */
const matchBySearching = routine(
  ['i64', 'i32', 'i64', 'i32'],
  ['i32'],
  (address, length, patternAddress, patternLength) => {
    const [start, end] = [variable(address), address.at(length)];
    const failIf = (condition: I32): void => when(condition, () => returnValue(i32(0)));
    forEachPiece(new Text(patternAddress, patternLength), '%', (piece) => {
      const rest = textBetween(start.get(), end);
      failIf(piece.length.gt(rest.length));
      const isFirst = piece.address.eq(patternAddress);
      const isAt = (at: I64): I32 =>
        choose(
          piece.length.isZero(),
          () => i32(1),
          () => equalBytes(at, piece.address, piece.length),
        );
      when(piece.address.at(piece.length).eq(patternAddress.at(patternLength)), () => {
        failIf(isFirst.and(piece.length.ne(length)));
        returnValue(isAt(end.sub(piece.length.toI64())));
      });
      const offset = choose(
        isFirst,
        () => isAt(address).sub(1),
        () => findText(rest, piece),
      );
      failIf(offset.lt(0));
      start.set(rest.address.at(offset.add(piece.length)));
    });
    return [i32(0)];
  },
);

function matchComputed(args: readonly Text[], escapeCharacter: string, binary: boolean): I32 {
  const [text, pattern] = args;
  return choose(
    endsEarly(textUntil(pattern, `_${escapeCharacter}`), pattern),
    () => matchByWalking(args, binary),
    () => matchBySearching(text.address, text.length, pattern.address, pattern.length)[0],
  );
}

function piecesOf(pattern: Value | undefined, escapeText: Value | undefined): Piece[] | undefined {
  return pattern instanceof Uint8Array ? parsePattern(bufferOf(pattern), bufferOf(escapeText)) : undefined;
}

export const like: ScalarFunction = {
  name: 'like',
  doc: {
    usage: 'text LIKE pattern [ESCAPE character]',
    summary: 'Whether the whole text matches. In the pattern, `%` is any characters and `_` is one.',
  },
  arity: [2, 3],
  bind([value, pattern, given]) {
    const escapeText = given && !isNullLiteral(given) ? given : textLiteral('\\');
    const character = literalText(escapeText);
    if (character === undefined || !/^.?$/su.test(character))
      throw new QuernError('badArguments', 'Incorrect arguments to ESCAPE');
    const strings = [value, pattern].map(asString);
    const collation = comparingCollation(strings);
    if (!foldsCharacters(collation)) return strictCall('like', [...strings, escapeText], BOOLEAN);
    const folded = [foldedText(strings[0], collation), foldedPattern(strings[1], escapeText, collation)];
    return strictCall('like', [...folded, textLiteral('\\')], BOOLEAN);
  },
  optimization: 'compiled_like',
  emit(args, { constants, argumentTypes, mayOptimize, countRowsAs }) {
    const binary = anyBinary(argumentTypes.slice(0, 2));
    if (!mayOptimize) return matchByWalking(args.map(textOf), binary).toI64();
    const pieces = piecesOf(constants[1], constants[2]);
    if (!pieces) return matchComputed(args.map(textOf), bufferOf(constants[2]).toString(), binary).toI64();
    countRowsAs(pieces.length > 2 ? 'values through a SIMD substring search' : 'values through a compiled LIKE');
    return matchPieces(textOf(args[0]), pieces, binary).toI64();
  },
  specializesOn: (argument) => argument > 0,
  range: conditionRange,
  /** Where a pattern only tests the ends of a text, running it costs less than a search of all the bytes. */
  requiredText({ args }) {
    const [, pattern, escapeText] = args.map((argument) => (argument.kind === 'literal' ? argument.value : undefined));
    const pieces = piecesOf(pattern, escapeText) ?? [];
    if (pieces.length < 3) return undefined;
    const literals = pieces
      .slice(1)
      .flat()
      .filter((token) => token !== 'any');
    return literals.reduce((longest, bytes) => (bytes.length > longest.length ? bytes : longest));
  },
};
