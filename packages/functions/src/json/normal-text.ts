// Checks JSON text in generated code, and gives it the spelling of a JSON value. The host's parser takes what is
// wrong, to say why, and what is rare: repeated keys, keys with escapes, and very large documents.
import { MAX_JSON_DEPTH } from '@quern/core';
import {
  compareBytes,
  copyBytes,
  forRange,
  type I32,
  type I64,
  i32,
  loop,
  routine,
  StaticMemory,
  V128,
  variable,
  when,
  whileLoop,
} from '@quern/wasm';
import { equalScalars, Text } from '../sql-value.ts';
import { append, textBetween } from '../text/results.ts';
import {
  CLOSE_BRACE,
  COLON,
  COMMA,
  giveUpIf,
  keepUpTo,
  LANES,
  OPEN_BRACE,
  opensContainer,
  QUOTE,
  reserveText,
  SEPARATOR_BYTES,
  SPACE,
  startsNumber,
} from './marks.ts';
import { Copier, copyNumber, copyString, copyWord, MAX_GROWTH, rejectIf } from './normal-scalars.ts';

const MAX_DOCUMENT_BYTES = 64 * 1024;
/** More than any copy writes past what it keeps. */
const SPARE_BYTES = 4 * LANES;

/** The members of the objects that are open lie on a stack, each object's in the order of their keys. */
const MEMBER = { address: 0, keyLength: 8, length: 12, bytes: 16 };
const MAX_OPEN_MEMBERS = 512;

const [TAB, LINE_FEED, RETURN] = Buffer.from('\t\n\r');
/** A closing bracket or brace comes this far after its opening one in ASCII. */
const TO_CLOSING = 2;

/** Gives the byte after the space. */
function skipSpace(copier: Copier): I32 {
  loop(({ exit }) => {
    const byte = copier.peek();
    exit.jumpIf(byte.gt(SPACE));
    when(byte.ne(SPACE), () => exit.jumpIf(byte.ne(LINE_FEED).and(byte.ne(TAB)).and(byte.ne(RETURN))));
    copier.source.update((address) => address.add(1));
  });
  return copier.peek();
}

const separator = (mark: number): I32 => i32(mark | (SPACE << 8));

function copySeparator(copier: Copier, mark: number): void {
  rejectIf(copier.peek().ne(mark));
  copier.replace(separator(mark), SEPARATOR_BYTES);
}

/** With the colon after it. Gives the key as it was written, with its quotes. */
function copyKey(copier: Copier): Text {
  const start = copier.target.get();
  rejectIf(skipSpace(copier).ne(QUOTE));
  copyString(copier, copier.writes);
  const key = textBetween(start, copier.target.get());
  skipSpace(copier);
  copySeparator(copier, COLON);
  return key;
}

/** From an opening bracket or brace to the closing one, which is not passed. */
function forEachItem(copier: Copier, opening: I32, visit: () => void, passComma: () => void): void {
  const closing = opening.add(TO_CLOSING);
  copier.replace(opening);
  when(skipSpace(copier).ne(closing), () =>
    loop(({ exit }) => {
      visit();
      exit.jumpIf(skipSpace(copier).eq(closing));
      passComma();
    }),
  );
}

/** The stack is free from `top` to `limit`. */
function copyValue(copier: Copier, depth: I32, top: I64, limit: I64): void {
  const first = skipSpace(copier);
  const copyScalar = (): void =>
    when(
      startsNumber(first),
      () => copyNumber(copier),
      () => copyWord(copier),
    );
  const copyNested = (): void =>
    copier.resume((copier.writes ? copyContainer : checkContainer)(...copier.addresses, depth, top, limit));
  when(
    first.eq(QUOTE),
    () => copyString(copier, false),
    () => when(opensContainer(first), copyNested, copyScalar),
  );
}

/** Puts a member in its place among those from `bottom` up to `top`, and tells whether that is before the last. */
function insertMember(bottom: I64, top: I64, member: Text, keyLength: I32): I32 {
  const place = variable(top);
  whileLoop(
    () => place.get().gt(bottom),
    ({ exit }) => {
      const before = place.get().sub(MEMBER.bytes);
      const otherLength = before.loadI32(4, MEMBER.keyLength);
      exit.jumpIf(otherLength.lt(keyLength));
      when(otherLength.eq(keyLength), () => {
        const order = compareBytes(before.loadI64(8, MEMBER.address), keyLength, member.address, keyLength);
        exit.jumpIf(order.lt(0));
        giveUpIf(order.isZero());
      });
      V128.load(before).storeAt(place.get());
      place.set(before);
    },
  );
  place.get().store(8, member.address, MEMBER.address);
  place.get().store(4, keyLength, MEMBER.keyLength);
  place.get().store(4, member.length, MEMBER.length);
  return place.get().ne(top);
}

/** Writes the members in their order after the content, and moves them back over it. */
const reorder = routine(['i64', 'i64', 'i64', 'i64'], [], (start, end, bottom, top) => {
  const cursor = variable(end);
  const write = (entry: I64): void => {
    const member = new Text(entry.loadI64(8, MEMBER.address), entry.loadI32(4, MEMBER.length));
    const after = append(cursor.get(), member);
    after.store(SEPARATOR_BYTES, separator(COMMA));
    cursor.set(after.add(SEPARATOR_BYTES));
  };
  forRange(bottom, top, write, MEMBER.bytes);
  copyBytes(start, end, end.sub(start).toI32());
  return [];
});

type ContainerRoutine = (source: I64, target: I64, depth: I32, bottom: I64, limit: I64) => [I64, I64];

const containerRoutine = (writes: boolean): ContainerRoutine =>
  routine(['i64', 'i64', 'i32', 'i64', 'i64'], ['i64', 'i64'], (source, target, depth, bottom, limit) => {
    giveUpIf(depth.eq(MAX_JSON_DEPTH));
    const [copier, opening] = [new Copier(source, target, writes), source.loadI32(1)];
    const isObject = opening.eq(OPEN_BRACE);
    const [top, keyLength, isDisordered] = [variable(bottom), variable(i32(0)), variable(i32(0))];
    const copyItem = (): void => {
      const start = copier.target.get();
      when(isObject, () => keyLength.set(copyKey(copier).length));
      copyValue(copier, depth.add(1), top.get(), limit);
      if (!writes) return;
      when(isObject, () => {
        giveUpIf(top.get().eq(limit));
        const moved = insertMember(bottom, top.get(), textBetween(start, copier.target.get()), keyLength.get());
        isDisordered.update((already) => already.or(moved));
        top.update((address) => address.add(MEMBER.bytes));
      });
    };
    forEachItem(copier, opening, copyItem, () => copySeparator(copier, COMMA));
    if (writes) when(isDisordered.get(), () => reorder(target.add(1), copier.target.get(), bottom, top.get()));
    copier.replace(opening.add(TO_CLOSING));
    return copier.addresses;
  });

const [copyContainer, checkContainer] = [true, false].map(containerRoutine);

/** Its room holds the result, as much again for `reorder`, and then the text with a zero after it. */
function copyDocument(text: Text, copy: (copier: Copier, stack: I64, limit: I64) => void): [I64, I64] {
  giveUpIf(text.length.gt(MAX_DOCUMENT_BYTES));
  const resultBytes = text.length.mul(2 * MAX_GROWTH).add(SPARE_BYTES);
  const start = reserveText(resultBytes.add(text.length).add(1));
  const copier = new Copier(start.at(resultBytes), start);
  const end = append(copier.source.get(), text);
  end.store(1, i32(0));
  const stack = new StaticMemory(MAX_OPEN_MEMBERS * MEMBER.bytes).address();
  copy(copier, stack, stack.add(MAX_OPEN_MEMBERS * MEMBER.bytes));
  skipSpace(copier);
  rejectIf(copier.source.get().ne(end));
  return [keepUpTo(start, copier.target.get()).address, copier.target.get()];
}

const normalize = routine(['i64', 'i32'], ['i64', 'i64'], (address, length) =>
  copyDocument(new Text(address, length), (copier, stack, limit) => copyValue(copier, i32(0), stack, limit)),
);

/** Gives an object with the wanted member alone, or with none. The rest of the text is only checked. */
const prune = routine(['i64', 'i32', 'i64', 'i32'], ['i64', 'i64'], (address, length, wanted, wantedLength) =>
  copyDocument(new Text(address, length), (copier, stack, limit) => {
    const content = copier.target.get().add(1);
    const checking = (check: (checker: Copier) => void): void => {
      const checker = new Copier(...copier.addresses, false);
      check(checker);
      copier.source.set(checker.source.get());
    };
    const checkValue = (): void => checking((checker) => copyValue(checker, i32(1), stack, limit));
    const takeMember = (): void => {
      const key = copyKey(copier);
      const keep = (): void => {
        giveUpIf(key.address.ne(content));
        copyValue(copier, i32(1), stack, limit);
      };
      const drop = (): void => {
        copier.target.set(key.address);
        checkValue();
      };
      when(equalScalars(key, new Text(wanted, wantedLength)), keep, drop);
    };
    when(
      skipSpace(copier).eq(OPEN_BRACE),
      () => {
        forEachItem(copier, i32(OPEN_BRACE), takeMember, () => checking((checker) => copySeparator(checker, COMMA)));
        copier.replace(i32(CLOSE_BRACE));
      },
      () => copyValue(copier, i32(0), stack, limit),
    );
  }),
);

/** The result is empty where the text is wrong or rare. Given a key in quotes, an object keeps only that member. */
export function normalText({ address, length }: Text, key?: Text): { text: Text; isWrong: I32 } {
  const [start, end] = key ? prune(address, length, key.address, key.length) : normalize(address, length);
  return { text: textBetween(start, start.isZero().select(start, end)), isWrong: start.isZero().and(end.ne(0)) };
}
