// Splits a block of JSON objects into spans: for each key that is read, each row's start in the block and its length.
// The block is never changed. Strings that have escapes are copied to the space behind it.
import {
  type Address,
  callHost,
  equalBytes,
  forRange,
  hashBytes,
  type I32,
  type I64,
  i32,
  i64,
  loop,
  type Runtime,
  returnValue,
  SPAN,
  V128,
  type Variable,
  variable,
  when,
  whileLoop,
} from '@quern/wasm';
import { CACHE_SLOTS, ENTRY, type Keys, KIND } from './keys.ts';
import {
  byteAt,
  endOfDigits,
  endOfLiteral,
  endOfNested,
  endOfPlainText,
  isAt,
  isSpace,
  skipSpace,
  startsWith,
  unescapeString,
} from './tokens.ts';

/** The length of a span whose key the row lacks. That of a null is one less, so that a repeated key shows. */
const ABSENT = -1;
/** Room after the text, and after the copies, for what SIMD reads and writes too much. */
export const PADDING_BYTES = 64;

export const FAULTS = ['object', 'key', 'colon', 'value', 'string', 'nested', 'comma', 'repeatedKey'] as const;
export type FaultKind = (typeof FAULTS)[number];

/** The words in which the kernel says where the rows that it took end, and which fault (from 1) stopped it where. */
export const OUTCOME = { end: 0, fault: 1, faultAt: 2, words: 3 };

export interface ScanRequest {
  readonly text: Address;
  readonly start: number;
  /** The text has a zero byte here. */
  readonly end: number;
  readonly maxRows: number;
  /** Whether an object may go on in the next line. */
  readonly crossesLines: boolean;
  readonly keys: Keys;
  readonly rowStarts: Address;
  readonly outcome: Address;
}

/** What the parts of the kernel share. */
interface Scan {
  readonly text: I64;
  readonly cache: I64;
  readonly crossesLines: I32;
  readonly position: Variable<I64>;
  /** Where the next string with escapes is copied to. */
  readonly spill: Variable<I64>;
  failIf(condition: I32, fault: FaultKind, at: I64): void;
}

/** A kernel outlives the scans that call it, so it finds the current one's keys here. */
let currentKeys: Keys | undefined;
const entryOf = (start: Address, length: number): Address => currentKeys?.entryOf(start, length) ?? 0;

/** An entry of no length is the origin. */
function spells(entry: I64, start: I64): I32 {
  const length = entry.loadI32(4, ENTRY.length);
  return equalBytes(start, entry.add(ENTRY.text), length).and(length.ne(0));
}

/** Moves past a key and its colon, and gives its entry. */
function takeKey({ position, spill, cache, crossesLines, failIf }: Scan, previous: I64): I64 {
  failIf(isAt(position.get(), '"').not(), 'key', position.get());
  const start = position.get().add(1);
  const entry = variable(previous.loadI64(8, ENTRY.next));
  when(
    spells(entry.get(), start),
    () => position.set(start.at(entry.get().loadI32(4, ENTRY.length))),
    () => {
      const [quote, copyEnd] = unescapeString(start, spill.get());
      failIf(copyEnd.isZero(), 'string', quote);
      const length = quote.sub(start).toI32().add(1);
      const slot = cache.at(hashBytes(start, length).and(CACHE_SLOTS - 1), 8);
      when(spells(slot.loadI64(), start).not(), () =>
        slot.store(8, callHost(['address', 'i32'], ['address'], entryOf, start, length)[0]),
      );
      entry.set(slot.loadI64());
      previous.store(8, entry.get(), ENTRY.next);
      position.set(quote.add(1));
    },
  );
  const colon = skipSpace(position.get(), crossesLines);
  failIf(isAt(colon, ':').not(), 'colon', colon);
  position.set(skipSpace(colon.add(1), crossesLines));
  return entry.get();
}

interface Span {
  readonly start: Variable<I64>;
  readonly length: Variable<I32>;
}

function takeString({ position, spill, failIf }: Scan, entry: I64, span: Span): void {
  const first = position.get().add(1);
  const keepsJson = entry.loadI32(4, ENTRY.keepsJson);
  const quote = variable(endOfPlainText(first));
  span.start.set(first);
  span.length.set(quote.get().sub(first).toI32());
  when(isAt(quote.get(), '"').not(), () => {
    const copy = spill.get();
    const [end, copyEnd] = unescapeString(first, copy);
    failIf(copyEnd.isZero(), 'string', end);
    quote.set(end);
    span.start.set(copy);
    span.length.set(copyEnd.sub(copy).toI32());
    spill.set(copyEnd);
  });
  when(keepsJson, () => {
    span.start.set(position.get());
    span.length.set(quote.get().sub(first).toI32().add(2));
  });
  position.set(quote.get().add(1));
}

/** Gives the value's kind, which is 0 for null. */
function takeUnquoted({ position, spill, crossesLines, failIf }: Scan, span: Span): I32 {
  const start = position.get();
  const [end, kind] = [variable(endOfDigits(start)), variable(i32(KIND.literal))];
  // Most are whole numbers that the next key follows at once.
  when(isAt(end.get(), ',').not().or(end.get().eq(start)), () =>
    when(
      isAt(start, '{').or(isAt(start, '[')),
      () => {
        const [stop, isWhole] = endOfNested(start, spill.get(), i32(0), crossesLines);
        failIf(isWhole.not(), 'nested', stop);
        end.set(stop);
        kind.set(i32(KIND.nested));
      },
      () => {
        end.set(endOfLiteral(start)[0]);
        failIf(end.get().eq(start), 'value', start);
        when(startsWith(start, 'null'), () => kind.set(i32(0)));
      },
    ),
  );
  span.length.set(
    kind
      .get()
      .isZero()
      .select(i32(ABSENT - 1), end.get().sub(start).toI32()),
  );
  position.set(end.get());
  return kind.get();
}

function takeValue(scan: Scan, entry: I64, row: I32): void {
  const start = scan.position.get();
  const span = { start: variable(start), length: variable(i32(0)) };
  const kind = variable(i32(KIND.string));
  when(
    isAt(start, '"'),
    () => takeString(scan, entry, span),
    () => kind.set(takeUnquoted(scan, span)),
  );
  const spans = entry.loadI64(8, ENTRY.spans);
  when(
    spans.isZero(),
    () => entry.store(4, entry.loadI32(4, ENTRY.kinds).or(kind.get()), ENTRY.kinds),
    () => {
      const slot = spans.at(row, 8);
      scan.failIf(slot.loadI32(4, 4).ne(ABSENT), 'repeatedKey', start);
      slot.store(8, span.start.get().sub(scan.text).or(span.length.get().toI64().shl(32)));
    },
  );
}

function takeObject(scan: Scan, origin: I64, row: I32): void {
  const { position, crossesLines, failIf } = scan;
  failIf(isAt(position.get(), '{').not(), 'object', position.get());
  position.update((at) => skipSpace(at.add(1), crossesLines));
  const previous = variable(origin);
  when(isAt(position.get(), '}').not(), () =>
    loop(({ exit }) => {
      previous.update((entry) => takeKey(scan, entry));
      takeValue(scan, previous.get(), row);
      const mark = skipSpace(position.get(), crossesLines);
      position.set(mark);
      exit.jumpIf(isAt(mark, '}'));
      failIf(isAt(mark, ',').not(), 'comma', mark);
      position.set(skipSpace(mark.add(1), crossesLines));
    }),
  );
  position.update((at) => at.add(1));
}

/** Makes the first rows of each key ABSENT, and perhaps one more. */
export function clearSpans(
  runtime: Runtime,
  spans: Address,
  strideBytes: number,
  keyCount: number,
  rowCount: number,
): void {
  const clear = runtime.kernel(
    'clear spans',
    ['address', 'address', 'address', 'address'],
    (first, stride, keys, rows) =>
      forRange(i64(0), keys, (key) => {
        const start = first.add(key.mul(stride));
        forRange(start, start.at(rows, SPAN.bytes), (pair) => V128.splat(4, i32(ABSENT)).storeAt(pair), 2 * SPAN.bytes);
      }),
  );
  clear(spans, strideBytes, keyCount, rowCount);
}

const PARAMETERS = ['address', 'i32', 'i32', 'i32', 'address', 'address', 'address', 'address'] as const;

/** Gives the number of rows that it took. The spans that it may fill must be ABSENT. */
export function scanObjects(runtime: Runtime, request: ScanRequest): number {
  const key = `JSON objects ${request.crossesLines}`;
  const kernel = runtime.kernel(key, PARAMETERS, (text, start, end, maxRows, origin, cache, rowStarts, outcome) => {
    const [position, rowCount] = [variable(text.at(start)), variable(i32(0))];
    const report = (word: number, value: I32 | I64): void => outcome.store(4, value, 4 * word);
    const failIf = (condition: I32, fault: FaultKind, at: I64): void =>
      when(condition, () => {
        report(OUTCOME.fault, i32(FAULTS.indexOf(fault) + 1));
        report(OUTCOME.faultAt, at.sub(text));
        returnValue(rowCount.get());
      });
    const spill = variable(text.at(end).add(PADDING_BYTES));
    const scan = { text, cache, position, spill, failIf, crossesLines: i32(Number(request.crossesLines)) };
    report(OUTCOME.fault, i32(0));
    loop(({ exit }) => {
      whileLoop(
        () => isSpace(byteAt(position.get()), i32(1)).or(isAt(position.get(), ',')),
        () => position.update((at) => at.add(1)),
      );
      const [row, offset] = [rowCount.get(), position.get().sub(text).toI32()];
      report(OUTCOME.end, offset);
      exit.jumpIf(offset.eq(end).or(row.eq(maxRows)));
      rowStarts.at(row, 4).store(4, offset);
      takeObject(scan, origin, row);
      rowCount.set(row.add(1));
    });
    return rowCount.get();
  });
  const { text, start, end, maxRows, keys, rowStarts, outcome } = request;
  currentKeys = keys;
  try {
    return kernel(text, start, end, maxRows, keys.origin, keys.cache, rowStarts, outcome);
  } finally {
    currentKeys = undefined;
  }
}
