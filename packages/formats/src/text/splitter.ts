// Splits a block of text in the heap into rows and fields.
import type { Address, Heap, Runtime } from '@quern/wasm';
import type { SpanColumn } from '../file-chunk.ts';
import { MAX_CHUNK_ROWS } from '../limits.ts';
import { type Ending, FieldScanner } from './field-scanner.ts';
import { type RowKernel, rowKernel } from './row-kernel.ts';
import type { Syntax } from './syntax.ts';

/** Rows are limited to a power of two within this, so that they fill whole blocks of the engine. */
const MAX_FIELDS_PER_BLOCK = 2 ** 20;
/** A cache line's worth, so that the fields of a row do not all fall into one set of the cache. */
const STRIDE_PADDING = 16;

/** What is wrong with the row after the last good one. */
export type Fault =
  | { readonly kind: 'fieldCount'; readonly found: number }
  | { readonly kind: 'openEnclosure' | 'runaway' | 'blankLine' | 'longLine' };

export class Splitter implements Disposable {
  /** Where each row begins in the block, and then where the next would. */
  readonly rowStarts: Int32Array;
  rowCount = 0;
  fault: Fault | undefined;

  private readonly heap: Heap;
  private readonly syntax: Syntax;
  private readonly fieldCount: number;
  private readonly scanner: FieldScanner;
  private readonly kernel: RowKernel | undefined;
  /** Field f of row r has its start at index f × stride + 2 × r, and its length at the next. */
  private readonly spans: Int32Array;
  private readonly stride: number;
  private readonly maxRows: number;
  /** The block, and `capacity` bytes after its start the kernel's copies of fields that had escapes. */
  private text: Address = 0;
  private capacity = 0;

  constructor(runtime: Runtime, syntax: Syntax, fieldCount: number, mostRows: number) {
    const { heap } = runtime;
    this.heap = heap;
    this.syntax = syntax;
    this.fieldCount = fieldCount;
    this.scanner = new FieldScanner(syntax);
    this.scanner.stopsRunaways = true;
    this.kernel = rowKernel(runtime, syntax);
    this.maxRows = Math.min(mostRows, MAX_CHUNK_ROWS, 2 ** Math.floor(Math.log2(MAX_FIELDS_PER_BLOCK / fieldCount)));
    this.stride = 2 * this.maxRows + STRIDE_PADDING;
    const spanWords = this.stride * (fieldCount + 1);
    const words = spanWords + this.maxRows + 1;
    const all = heap.view(Int32Array, heap.allocate(4 * words), words);
    [this.spans, this.rowStarts] = [all.subarray(0, spanWords), all.subarray(spanWords)];
  }

  /** Where the row at fault ends in the block. */
  get faultEnd(): number {
    return this.scanner.position;
  }

  /** Whether it stopped only for lack of room for further rows. */
  get isFull(): boolean {
    return this.rowCount === this.maxRows;
  }

  /** Room for the next block, which the caller fills. */
  newBlock(length: number): Buffer {
    if (length > this.capacity) {
      const text = this.heap.allocate(2 * length, 'state');
      if (this.text) this.heap.free(this.text);
      [this.text, this.capacity] = [text, length];
    }
    this.scanner.block = this.heap.bytes(this.text, length);
    return this.scanner.block;
  }

  /** Takes whole rows from `start` on. It may spoil the bytes of a row that the block cuts short. */
  split(start: number, isLast: boolean): void {
    const { scanner, rowStarts, spans, kernel, maxRows, text, capacity, stride, fieldCount } = this;
    // A row that ends too near the edge might read differently once the bytes beyond it are known.
    const limit = scanner.block.length - (isLast ? 0 : this.syntax.lookaheadBytes);
    [rowStarts[0], this.rowCount, this.fault] = [start, 0, undefined];
    const [spansAt, startsAt] = [spans.byteOffset, rowStarts.byteOffset];
    for (;;) {
      if (kernel) {
        this.rowCount = kernel(
          text,
          limit,
          capacity,
          spansAt,
          4 * stride,
          fieldCount,
          startsAt,
          this.rowCount,
          maxRows,
        );
      }
      scanner.position = rowStarts[this.rowCount];
      if (this.isFull) return;
      if (!scanner.beginRow()) {
        const unclearBytes = isLast ? 0 : this.syntax.linePrefix.length;
        rowStarts[this.rowCount] = Math.max(rowStarts[this.rowCount], scanner.position - unclearBytes);
        return;
      }
      rowStarts[this.rowCount] = scanner.position - this.syntax.linePrefix.length;
      const outcome = this.readRow();
      if (scanner.position > limit) return;
      if (typeof outcome === 'object') {
        this.fault = outcome;
        return;
      }
      if (outcome === 'kept') this.rowCount++;
      rowStarts[this.rowCount] = scanner.position;
    }
  }

  column(field: number): SpanColumn {
    return { physical: 'spans', text: this.text, spans: this.spans.byteOffset + 4 * field * this.stride };
  }

  [Symbol.dispose](): void {
    this.heap.free(this.spans.byteOffset);
    if (this.text) this.heap.free(this.text);
  }

  private readRow(): Fault | 'kept' | 'skipped' {
    const { scanner, spans, stride, fieldCount } = this;
    const { habits } = this.syntax;
    const first = 2 * this.rowCount;
    /** How many fields there are, and how many up to the last that is not empty. */
    let [found, filled] = [0, 0];
    let isRunaway = false;
    let ending: Ending = 'field';
    for (; ending === 'field'; found++) {
      ending = scanner.readField();
      isRunaway ||= scanner.isRunaway;
      if (scanner.fieldLength > 0) filled = found + 1;
      if (found >= fieldCount) continue;
      spans[first + stride * found] = scanner.fieldStart;
      spans[first + stride * found + 1] = scanner.spanLength;
    }
    if (ending === 'openEnclosure') return { kind: 'openEnclosure' };
    if (isRunaway) return { kind: 'runaway' };
    const skipped = habits?.skipped ?? 'none';
    if (skipped !== 'none' && found === 1 && scanner.isBlank()) return 'skipped';
    if (skipped === 'emptyRows' && filled === 0) return 'skipped';
    // MySQL lets the last field have a terminator of its own, and a spreadsheet may save any number of empty columns.
    if (found >= fieldCount && filled <= fieldCount && (habits || found <= fieldCount + 1)) return 'kept';
    return found === 1 && filled === 0 ? { kind: 'blankLine' } : { kind: 'fieldCount', found };
  }
}
