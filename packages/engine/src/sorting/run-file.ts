// Sorted runs on disk, in pages. Each record is followed by the bytes of its strings, so any beginning of a page can be
// read by itself, and the strings' addresses follow from their lengths.
import { physicalOf } from '@quern/core';
import {
  type Address,
  type Arena,
  CELL,
  copyBytes,
  forRange,
  type I64,
  i64,
  type Runtime,
  variable,
} from '@quern/wasm';
import { type Extent, readExtent, SpillFile } from '../memory/spill-file.ts';
import type { StepContext } from '../pipeline/step.ts';
import { ADDRESS_BYTES, partOf, type RecordLayout, type Run, recordAt } from './records.ts';

/** A merge holds a page of each run, so smaller pages mean fewer passes, and larger ones fewer calls. */
const PAGE_BYTES = { least: 16 << 10, most: 1 << 20, ofPiece: 1 / 32 };

/** It stands for its records from `start` up to `end`. */
export interface Page extends Extent {
  readonly start: number;
  readonly end: number;
  /** What its first record takes. */
  readonly firstBytes: number;
}

export interface SpilledRun {
  readonly pages: readonly Page[];
}

export type StoredRun = Run | SpilledRun;

export const isSpilled = (run: StoredRun): run is SpilledRun => 'pages' in run;

export const isResident = (run: StoredRun): run is Run => !isSpilled(run);

/** What it takes of the heap once it is read. */
export const loadedBytesOf = ({ sizeBytes, end }: Page): number => sizeBytes + ADDRESS_BYTES * end;

function kernelsOf(runtime: Runtime, layout: RecordLayout) {
  const cells = layout.columns
    .filter(({ type }) => physicalOf(type) === 'string')
    .map((column) => layout.fieldOf(column).offset);
  const lengthAt = (record: I64, cell: number) => record.loadI32(4, cell + CELL.length);
  const sizeOf = (record: I64): I64 =>
    cells.reduce((bytes, cell) => bytes.at(lengthAt(record, cell)), i64(layout.bytes + 7)).and(-8);
  const forEachString = (record: I64, place: I64, body: (cell: number, bytes: I64) => void): void =>
    void cells.reduce((bytes, cell) => {
      body(cell, bytes);
      return bytes.at(lengthAt(record, cell));
    }, place.add(layout.bytes));
  return {
    measure: runtime.kernel(`measure record ${layout.key}`, ['address'], (addresses) => sizeOf(addresses.loadI64())),
    /** Appends records while they fit before `limit`, moves the address at `cursor` past them, and counts them. */
    pack: runtime.kernel(
      `pack records ${layout.key}`,
      ['address', 'address', 'address', 'address'],
      (addresses, count, cursor, limit) => {
        const [free, packed] = [variable(cursor.loadI64()), variable(i64(0))];
        forRange(i64(0), count, (index, { exit }) => {
          const [record, place] = [recordAt(addresses, index), free.get()];
          const end = place.add(sizeOf(record));
          exit.jumpIf(end.gt(limit));
          for (let offset = 0; offset < layout.bytes; offset += 8) place.store(8, record.loadI64(8, offset), offset);
          forEachString(record, place, (cell, bytes) =>
            copyBytes(bytes, record.loadI64(8, cell + CELL.address), lengthAt(record, cell)),
          );
          free.set(end);
          packed.set(index.add(1));
        });
        cursor.store(8, free.get());
        return packed.get();
      },
    ),
    unpack: runtime.kernel(
      `unpack records ${layout.key}`,
      ['address', 'address', 'address'],
      (first, count, addresses) => {
        const next = variable(first);
        forRange(i64(0), count, (index) => {
          const record = next.get();
          addresses.at(index, ADDRESS_BYTES).store(8, record);
          forEachString(record, record, (cell, bytes) => record.store(8, bytes, cell + CELL.address));
          next.set(record.add(sizeOf(record)));
        });
      },
    ),
  };
}

/** It writes to a file of its own, and reads the pages of any with the same layout. */
export class RunFile {
  private readonly context: StepContext;
  private readonly kernels: ReturnType<typeof kernelsOf>;
  private readonly file: SpillFile;
  private readonly buffer: Arena;
  private readonly pageBytes: number;

  constructor(context: StepContext, layout: RecordLayout) {
    const { least, most, ofPiece } = PAGE_BYTES;
    this.context = context;
    this.kernels = kernelsOf(context.runtime, layout);
    this.file = new SpillFile(context);
    this.buffer = context.newArena();
    this.pageBytes = Math.min(most, Math.max(least, Math.floor(context.memory.pieceBytes * ofPiece)));
  }

  /** Writes the first `maxRows` records of the slices as one run. It yields after each page and each slice. */
  *write(slices: Iterable<Run>, maxRows = Number.POSITIVE_INFINITY): Generator<void, SpilledRun> {
    const pages: Page[] = [];
    let [page, wanted]: [OpenPage | undefined, number] = [undefined, maxRows];
    for (const slice of slices) {
      let rest = partOf(slice, 0, Math.min(slice.count, wanted));
      wanted -= rest.count;
      while (rest.count > 0) {
        page ??= this.beginPage(rest);
        rest = this.fill(page, rest);
        if (rest.count === 0) break;
        pages.push(this.endPage(page));
        page = undefined;
        yield;
      }
      if (wanted === 0) break;
      yield;
    }
    if (page) pages.push(this.endPage(page));
    return { pages };
  }

  read(page: Page, arena: Arena): Run {
    const addresses = arena.allocate(loadedBytesOf(page));
    const records = addresses + ADDRESS_BYTES * page.end;
    readExtent(this.context, page, records);
    this.kernels.unpack(records, page.end, addresses);
    return partOf({ addresses, count: page.end }, page.start);
  }

  /** Reads no more than the record that the page was begun with. */
  readFirst(page: Page, arena: Arena): Address {
    return this.read({ ...page, sizeBytes: page.firstBytes, start: 0, end: 1 }, arena).addresses + ADDRESS_BYTES;
  }

  /** Frees the runs that it wrote. */
  clear(): void {
    this.file.close();
  }

  private beginPage({ addresses }: Run): OpenPage {
    const firstBytes = this.kernels.measure(addresses);
    const bytes = Math.max(firstBytes, this.pageBytes);
    const address = this.buffer.allocate(bytes);
    const cursor = this.buffer.store(BigUint64Array.of(BigInt(address)));
    return { address, limit: address + bytes, cursor, firstBytes, count: 0 };
  }

  /** Gives the records that did not fit. Those without columns take no room, but their addresses will. */
  private fill(page: OpenPage, records: Run): Run {
    const most = Math.min(records.count, Math.floor(this.pageBytes / ADDRESS_BYTES) - page.count);
    const packed = this.kernels.pack(records.addresses, most, page.cursor, page.limit);
    page.count += packed;
    return partOf(records, packed);
  }

  private endPage({ address, cursor, firstBytes, count }: OpenPage): Page {
    const end = Number(this.context.heap.view(BigUint64Array, cursor, 1)[0]);
    const extent = this.file.writeBytes(address, end - address);
    this.buffer.reset();
    return { ...extent, start: 0, end: count, firstBytes };
  }
}

interface OpenPage {
  readonly address: Address;
  readonly limit: Address;
  /** Holds the address of its free space. */
  readonly cursor: Address;
  readonly firstBytes: number;
  count: number;
}
