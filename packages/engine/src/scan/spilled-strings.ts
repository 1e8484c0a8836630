// A stored column of strings that has no room in the heap, as when a worker with more memory wrote it. Its rows use the
// dictionary's pages in no order, so each page is decoded once, to disk, and each row's string is read from there.
import type { SqlType } from '@quern/core';
import { type DictionaryPage, type PagedSource, StringPages } from '@quern/storage';
import { type Address, type Arena, CELL, type Vector } from '@quern/wasm';
import { type Extent, readExtent, SpillFile } from '../memory/spill-file.ts';
import type { StepContext } from '../pipeline/step.ts';
import { allocatePlain, type LiveRows } from '../rows/row-copier.ts';

interface SpilledPage {
  readonly extent: Extent;
  /** Where each of its strings begins, and where the last one ends. */
  readonly starts: Uint32Array;
}

export class SpilledStrings {
  private readonly context: StepContext;
  private readonly type: SqlType;
  private readonly pages: StringPages;
  private readonly file: SpillFile;
  private readonly scratch: Arena;
  private readonly spilled: (SpilledPage | undefined)[] = [];

  constructor(context: StepContext, source: PagedSource, type: SqlType) {
    this.context = context;
    this.type = type;
    this.pages = new StringPages(source, context.arena.allocate(StringPages.SCRATCH_BYTES));
    this.file = new SpillFile(context);
    this.scratch = context.newArena();
  }

  /** A plain vector, which lasts as long as what `arena` holds. `rowAt` gives the stored row for a position. */
  vector(rowCount: number, live: LiveRows, rowAt: (position: number) => number, arena: Arena): Vector {
    const { heap } = this.context;
    const vector = allocatePlain(arena, this.type, rowCount);
    const cells = heap.bytes(vector.data, rowCount * CELL.bytes).fill(0);
    const nulls = vector.nulls ? heap.bytes(vector.nulls, rowCount).fill(0) : undefined;
    const positions = live.selection ? heap.view(Uint32Array, live.selection, live.count) : undefined;
    const cellByCode = new Map<number, number>();
    for (let index = 0; index < live.count; index++) {
      const position = positions ? positions[index] : index;
      const [cell, code] = [position * CELL.bytes, this.pages.codeAt(rowAt(position))];
      if (code === undefined) {
        if (nulls) nulls[position] = 1;
        continue;
      }
      const earlier = cellByCode.get(code);
      if (earlier !== undefined) {
        cells.copyWithin(cell, earlier, earlier + CELL.bytes);
        continue;
      }
      const [address, length] = this.read(code, arena);
      cells.writeUInt32LE(length, cell + CELL.length);
      cells.writeBigUInt64LE(BigInt(address), cell + CELL.address);
      cellByCode.set(code, cell);
    }
    return vector;
  }

  private read(code: number, arena: Arena): [Address, length: number] {
    const page = this.pages.pageOf(code);
    const { extent, starts } = this.spilled[page.index] ?? this.spill(page);
    const start = starts[code - page.firstCode];
    const sizeBytes = starts[code - page.firstCode + 1] - start;
    const address = arena.allocate(sizeBytes);
    readExtent(this.context, { descriptor: extent.descriptor, offset: extent.offset + start, sizeBytes }, address);
    return [address, sizeBytes];
  }

  private spill(page: DictionaryPage): SpilledPage {
    const { scratch } = this;
    const [address, bytes] = [scratch.allocate(page.count * CELL.bytes), scratch.allocate(page.sizeBytes)];
    this.pages.decode(page, address, bytes);
    const cells = this.context.heap.bytes(address, page.count * CELL.bytes);
    const starts = new Uint32Array(page.count + 1);
    for (let at = 0; at < page.count; at++)
      starts[at + 1] = starts[at] + cells.readUInt32LE(at * CELL.bytes + CELL.length);
    const spilled = { extent: this.file.writeBytes(bytes, page.sizeBytes), starts };
    scratch.reset();
    this.spilled[page.index] = spilled;
    return spilled;
  }
}
