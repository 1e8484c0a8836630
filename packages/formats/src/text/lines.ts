// Finds line terminators without splitting fields.
import type { FilePiece } from '@quern/core';
import type { Input } from '../input.ts';
import { countOf } from '../row-texts.ts';
import { matchesAt, NONE, type Syntax } from './syntax.ts';

export const WINDOW_BYTES = 64 * 1024;
const SEARCH_WINDOW_BYTES = 4 * 2 ** 20;

/** Consecutive parts of the range, each with its position. They grow, and each is valid until the next is asked for. */
async function* windowsOf(input: Input, range: FilePiece, overlap: number): AsyncGenerator<[Buffer, number]> {
  let buffer = Buffer.alloc(0);
  for (let [start, size] = [range.start, WINDOW_BYTES]; start < range.end; ) {
    const length = Math.min(size + overlap, range.end - start);
    if (buffer.length < length) buffer = Buffer.allocUnsafe(length);
    await input.fill(start, buffer.subarray(0, length));
    yield [buffer.subarray(0, length), start];
    [start, size] = [start + size, Math.min(2 * size, SEARCH_WINDOW_BYTES)];
  }
}

export const countTerminators = (bytes: Buffer, { lineTerminator }: Syntax): number => countOf(lineTerminator, bytes);

/** Counts lines as an editor does: ignored lines and those inside a field too. Positions must not go back. */
export class LineCounter {
  private readonly input: Input;
  private readonly syntax: Syntax;
  private position = 0;
  private line = 1;

  constructor(input: Input, syntax: Syntax) {
    this.input = input;
    this.syntax = syntax;
  }

  async describe(position: number): Promise<string> {
    const { input, syntax } = this;
    const range = { start: this.position, end: position };
    for await (const [window] of windowsOf(input, range, syntax.lineTerminator.length - 1)) {
      this.line += countTerminators(window, syntax);
    }
    this.position = position;
    return `line ${this.line} of '${input.label}'`;
  }
}

/** Escapes pair off, so a byte is escaped if an odd number of them come just before it. */
async function isEscaped(input: Input, syntax: Syntax, position: number): Promise<boolean> {
  let first = position;
  for (let size = 16; first > 0 && syntax.escape !== NONE; size = WINDOW_BYTES) {
    const start = Math.max(0, first - size);
    first = start + (await input.read(start, first - start)).findLastIndex((byte) => byte !== syntax.escape) + 1;
    if (first > start) break;
  }
  return (position - first) % 2 === 1;
}

/** The position after `count` more line endings that are not escaped, or the end of the range. */
export async function skipLines(input: Input, syntax: Syntax, range: FilePiece, count: number): Promise<number> {
  if (count === 0) return range.start;
  const { lineEndings, escape: escapeByte } = syntax;
  const firstBytes = lineEndings.map(([byte]) => byte);
  let skipped = 0;
  for (let start = range.start + Number(await isEscaped(input, syntax, range.start)); start < range.end; ) {
    const window = await input.read(start, Math.min(WINDOW_BYTES + lineEndings[0].length, range.end - start));
    let at = 0;
    while (at < WINDOW_BYTES && at < window.length) {
      const ending = firstBytes.includes(window[at]) && lineEndings.find((own) => matchesAt(window, at, own));
      at += ending ? ending.length : window[at] === escapeByte ? 2 : 1;
      if (ending && ++skipped === count) return start + at;
    }
    start += at;
  }
  return range.end;
}

/** The end of the range without the blank lines that close it. */
export async function trimBlankLines(input: Input, { lineEndings }: Syntax, range: FilePiece): Promise<number> {
  const longest = lineEndings[0].length;
  let window: Buffer = Buffer.alloc(0);
  let windowStart = range.end;
  // The last row keeps its own terminator, which may turn out to be escaped.
  let kept = range.end;
  for (let end = range.end; end > range.start; ) {
    if (end - windowStart < longest) {
      windowStart = Math.max(range.start, end - WINDOW_BYTES - longest);
      window = await input.read(windowStart, end - windowStart);
    }
    const ending = lineEndings.find((ending) => matchesAt(window, end - windowStart - ending.length, ending));
    if (!ending) return kept;
    kept = end;
    end -= ending.length;
  }
  return range.start;
}
