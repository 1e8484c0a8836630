import { type FilePiece, MAX_STRING_BYTES } from '@quern/core';
import { type Address, type Arena, type Heap, SPAN } from '@quern/wasm';
import type { SpanColumn } from '../file-chunk.ts';
import type { ReadHost } from '../format-reader.ts';
import type { Input } from '../input.ts';
import { clearSpans, FAULTS, type FaultKind, OUTCOME, PADDING_BYTES, scanObjects } from './kernel.ts';
import { Keys } from './keys.ts';

const BLOCK_BYTES = { local: 2 ** 20, remote: 16 * 2 ** 20 };
export const MAX_ROW_BYTES = MAX_STRING_BYTES;
const MAX_SPAN_BYTES = 4 * 2 ** 20;
const MAX_ROWS = 8192;
/** Of a number or an escape. A fault in one is put at its start. */
const MAX_TOKEN_BYTES = 2048;
/** A row writes to each column, so their starts should not compete for one set of the processor's cache. */
const SKEW_ROWS = 8;

export interface WantedKey {
  readonly name: string;
  readonly keepsJson: boolean;
}

/** The positions are in the file. */
export interface Fault {
  readonly kind: FaultKind | 'longRow';
  readonly rowStart: number;
  readonly at: number;
}

/** Whether more text could have made a token of what lies from a fault to the end of the block. */
const mayBeCutOff = (rest: Buffer): boolean => rest.length < MAX_TOKEN_BYTES && !rest.includes('\n');

/** Walks over the objects in a range of a file, some rows at a time. */
export class Scanner implements Disposable {
  readonly keys: Keys;
  rowCount = 0;
  /** What is wrong with the row after these. To go on, move `position` past it. */
  fault: Fault | undefined;
  /** Where the next row is looked for. */
  position: number;

  private readonly input: Input;
  private readonly host: Pick<ReadHost, 'runtime' | 'newArena'>;
  private readonly heap: Heap;
  private readonly end: number;
  private readonly crossesLines: boolean;
  private readonly arena: Arena;
  private readonly textArena: Arena;
  private readonly maxRows: number;
  /** Those of each wanted key, `strideBytes` apart. */
  private readonly spans: Address;
  private readonly strideBytes: number;
  private readonly keyCount: number;
  private readonly rowStarts: Address;
  private readonly outcome: Address;
  private text: Address = 0;
  private textCapacity = 0;
  /** The part of the file that `text` holds. */
  private block: FilePiece = { start: 0, end: 0 };
  private usedRows: number;

  constructor(
    input: Input,
    host: Scanner['host'],
    range: FilePiece,
    crossesLines: boolean,
    wanted: readonly WantedKey[],
  ) {
    this.input = input;
    this.host = host;
    this.heap = host.runtime.heap;
    this.position = range.start;
    this.end = range.end;
    this.crossesLines = crossesLines;
    this.arena = host.newArena();
    this.textArena = host.newArena();
    this.maxRows = Math.ceil(Math.min(MAX_ROWS, MAX_SPAN_BYTES / SPAN.bytes / wanted.length, range.end - range.start));
    this.usedRows = this.maxRows;
    this.keyCount = wanted.length;
    this.strideBytes = SPAN.bytes * (this.maxRows + SKEW_ROWS);
    this.spans = this.arena.allocate(this.keyCount * this.strideBytes);
    this.rowStarts = this.arena.allocate(4 * this.maxRows);
    this.outcome = this.arena.allocate(4 * OUTCOME.words);
    const targets = wanted.map(
      ({ name, keepsJson }, at) =>
        [name.toLowerCase(), { spans: this.spans + at * this.strideBytes, keepsJson }] as const,
    );
    this.keys = new Keys(this.heap, this.arena, new Map(targets));
  }

  /** False at the end. Otherwise there are rows, a fault, or both. */
  async next(): Promise<boolean> {
    const blockBytes = BLOCK_BYTES[this.input.isRemote ? 'remote' : 'local'];
    for (this.fault = undefined; this.position < this.end; ) {
      if (this.position >= this.block.end) await this.load(blockBytes);
      const isCutOff = this.scan();
      const { start, end } = this.block;
      if (this.rowCount > 0 || this.fault) {
        // The rows still refer to the text, so the next call reads on.
        if (isCutOff) this.block = { start, end: this.position };
        return true;
      }
      if (!isCutOff) continue;
      if (end - this.position >= MAX_ROW_BYTES) {
        this.fault = { kind: 'longRow', rowStart: this.position, at: this.position };
        return true;
      }
      await this.load(Math.min(MAX_ROW_BYTES, Math.max(blockBytes, 2 * (end - this.position))));
    }
    return false;
  }

  /** By its place among the wanted keys. */
  column(index: number): SpanColumn {
    return { physical: 'spans', text: this.text, spans: this.spans + index * this.strideBytes };
  }

  /** Where one of the current rows begins in the file. */
  rowStart(row: number): number {
    return this.block.start + this.heap.view(Int32Array, this.rowStarts, this.rowCount)[row];
  }

  [Symbol.dispose](): void {
    this.arena.release();
    this.textArena.release();
  }

  private async load(wantedBytes: number): Promise<void> {
    const length = Math.min(wantedBytes, this.end - this.position);
    if (length > this.textCapacity) {
      this.textArena.reset();
      this.text = this.textArena.allocate(2 * (length + PADDING_BYTES));
      this.textCapacity = length;
    }
    await this.input.fill(this.position, this.heap.bytes(this.text, length));
    this.heap.fill(this.text + length, PADDING_BYTES, 0);
    this.block = { start: this.position, end: this.position + length };
  }

  /** Gives whether it stopped at a row that goes on past the block. */
  private scan(): boolean {
    const { heap, text, block, keys, maxRows, crossesLines, rowStarts, outcome } = this;
    clearSpans(this.host.runtime, this.spans, this.strideBytes, this.keyCount, this.usedRows);
    const [start, end] = [this.position - block.start, block.end - block.start];
    this.rowCount = scanObjects(this.host.runtime, {
      text,
      start,
      end,
      maxRows,
      crossesLines,
      keys,
      rowStarts,
      outcome,
    });
    this.usedRows = this.rowCount + 1;
    const words = heap.view(Int32Array, outcome, OUTCOME.words);
    this.position = block.start + words[OUTCOME.end];
    if (words[OUTCOME.fault] === 0) return false;
    const at = words[OUTCOME.faultAt];
    const rest = heap.bytes(text + at, end - at);
    if (block.end < this.end && mayBeCutOff(rest)) return true;
    this.fault = { kind: FAULTS[words[OUTCOME.fault] - 1], rowStart: this.position, at: block.start + at };
    return false;
  }
}
