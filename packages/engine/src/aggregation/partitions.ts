// The records of one thread's groups, divided by hash. A partition is a chain of pages, newest first, which grow as
// it does. Partitions are the unit in which threads and workers share the final merge.
import {
  type Address,
  type Arena,
  allocateIn,
  forRange,
  type I64,
  i64,
  routine,
  variable,
  when,
  whileLoop,
} from '@quern/wasm';
import type { StepContext } from '../pipeline/step.ts';
import { type GroupLayout, PARTITION_BITS } from './group-layout.ts';

const DESCRIPTOR = { cursor: 0, limit: 8, page: 16, earlierBytes: 24, bytes: 32 } as const;
const PAGE = { previous: 0, previousEnd: 8, records: 16 } as const;
export const PAGE_HEADER_BYTES = PAGE.records;
/** Small partitions are merged together, up to about this many records. */
const UNIT_RECORDS = 8192;
const MIN_PAGE_BYTES = 256;
const MAX_PAGE_BYTES = 16 * 1024;

/** Where a set's records lie in a spill file. */
export interface SpilledRuns {
  readonly descriptor: number;
  /** The index of each partition's first run, then the number of runs. */
  readonly firstRuns: Uint32Array;
  /** Where each run begins, then where the last ends. */
  readonly offsets: Float64Array;
  readonly records: Uint32Array;
}

/** One thread's finished partitions, as other threads of the process find them. */
export interface PartitionSet {
  /** 0 where they were spilled. */
  readonly descriptors: Address;
  readonly recordCounts: Float64Array;
  readonly spilled?: SpilledRuns;
}

export const hasSpilled = (sets: readonly PartitionSet[]): boolean => sets.some(({ spilled }) => spilled);

const descriptorOf = ({ descriptors }: PartitionSet, partition: number): Address =>
  descriptors + partition * DESCRIPTOR.bytes;

const bytesIn = (descriptor: I64): I64 => {
  const page = descriptor.loadI64(8, DESCRIPTOR.page);
  const inPage = descriptor.loadI64(8, DESCRIPTOR.cursor).sub(page).sub(PAGE.records);
  return page.isZero().select(i64(0), descriptor.loadI64(8, DESCRIPTOR.earlierBytes).add(inPage));
};

const addPage = routine(['i64', 'i64', 'i64'], ['i64'], (descriptor, arena, recordBytes) => {
  const earlier = bytesIn(descriptor);
  const least = recordBytes.add(MIN_PAGE_BYTES);
  const wanted = earlier.lt(MAX_PAGE_BYTES).select(earlier, i64(MAX_PAGE_BYTES));
  const bytes = wanted.gt(least).select(wanted, least);
  const page = allocateIn(arena, bytes);
  page.store(8, descriptor.loadI64(8, DESCRIPTOR.page), PAGE.previous);
  page.store(8, descriptor.loadI64(8, DESCRIPTOR.cursor), PAGE.previousEnd);
  descriptor.store(8, page, DESCRIPTOR.page);
  descriptor.store(8, page.add(bytes), DESCRIPTOR.limit);
  descriptor.store(8, earlier, DESCRIPTOR.earlierBytes);
  return [page.add(PAGE.records)];
});

/** Emits the allocation of a record, which is aligned to 4 bytes. */
export function appendRecord(descriptors: I64, partitionMask: I64, arena: I64, hash: I64, recordBytes: number): I64 {
  const descriptor = descriptors.at(hash.shrUnsigned(64 - PARTITION_BITS).and(partitionMask), DESCRIPTOR.bytes);
  const record = variable(descriptor.loadI64(8, DESCRIPTOR.cursor));
  when(record.get().add(recordBytes).gt(descriptor.loadI64(8, DESCRIPTOR.limit)), () =>
    record.set(addPage(descriptor, arena, i64(recordBytes))[0]),
  );
  descriptor.store(8, record.get().add(recordBytes), DESCRIPTOR.cursor);
  return record.get();
}

export function forEachRecord(descriptor: I64, recordBytes: number, body: (record: I64) => void): void {
  const page = variable(descriptor.loadI64(8, DESCRIPTOR.page));
  const end = variable(descriptor.loadI64(8, DESCRIPTOR.cursor));
  whileLoop(
    () => page.get().ne(0),
    () => {
      forRange(page.get().add(PAGE.records), end.get(), body, recordBytes);
      end.set(page.get().loadI64(8, PAGE.previousEnd));
      page.update((current) => current.loadI64(8, PAGE.previous));
    },
  );
}

export const allocateDescriptors = (arena: Arena, layout: GroupLayout): Address =>
  arena.allocateZeroed(layout.partitionCount * DESCRIPTOR.bytes);

/** A page's records, after its header. */
export interface PageRange {
  readonly start: Address;
  readonly end: Address;
}

/** Links the pages in a new chain, which takes them out of any other, and gives its descriptor. */
export function chainPages({ heap }: StepContext, pages: readonly PageRange[], arena: Arena): Address {
  let [page, pageEnd] = [0n, 0n];
  for (const { start, end } of pages) {
    const header = heap.bytes(start - PAGE.records, PAGE.records);
    header.writeBigInt64LE(page, PAGE.previous);
    header.writeBigInt64LE(pageEnd, PAGE.previousEnd);
    [page, pageEnd] = [BigInt(start - PAGE.records), BigInt(end)];
  }
  const descriptor = arena.allocate(DESCRIPTOR.bytes);
  heap.bytes(descriptor, DESCRIPTOR.bytes).writeBigInt64LE(page, DESCRIPTOR.page);
  heap.bytes(descriptor, DESCRIPTOR.bytes).writeBigInt64LE(pageEnd, DESCRIPTOR.cursor);
  return descriptor;
}

export function pagesOf({ heap }: StepContext, descriptor: Address): PageRange[] {
  const read = (address: Address): Address => Number(heap.bytes(address, 8).readBigInt64LE());
  const pages: PageRange[] = [];
  let [page, end] = [read(descriptor + DESCRIPTOR.page), read(descriptor + DESCRIPTOR.cursor)];
  for (; page !== 0; [page, end] = [read(page + PAGE.previous), read(page + PAGE.previousEnd)]) {
    pages.push({ start: page + PAGE.records, end });
  }
  return pages;
}

export function sealPartitions(context: StepContext, layout: GroupLayout, descriptors: Address): PartitionSet {
  const measure = context.runtime.kernel('partition bytes', ['address'], bytesIn);
  const recordCounts = new Float64Array(layout.partitionCount);
  for (let partition = 0; partition < recordCounts.length; partition++) {
    recordCounts[partition] = measure(descriptors + partition * DESCRIPTOR.bytes) / layout.recordBytes;
  }
  return { descriptors, recordCounts };
}

/** The partitions that are a worker's to finish: every `stride`-th, from `first`. */
export interface PartitionShare {
  readonly first: number;
  readonly stride: number;
}

/** Chains of records that hold whole groups. */
export interface Unit {
  readonly descriptors: Address[];
  records: number;
}

/** Its count includes the spilled records of its partitions, which its chains lack. */
export interface PlannedUnit extends Unit {
  readonly partitions: number[];
}

export function unitsOf(
  sets: readonly PartitionSet[],
  { first, stride }: PartitionShare,
  leastRecords = UNIT_RECORDS,
): PlannedUnit[] {
  const units: PlannedUnit[] = [];
  let unit: PlannedUnit = { descriptors: [], records: 0, partitions: [] };
  for (let partition = first; partition < (sets[0]?.recordCounts.length ?? 0); partition += stride) {
    for (const set of sets) {
      if (set.recordCounts[partition] > 0 && !set.spilled) unit.descriptors.push(descriptorOf(set, partition));
      unit.records += set.recordCounts[partition];
    }
    unit.partitions.push(partition);
    if (unit.records < leastRecords) continue;
    units.push(unit);
    unit = { descriptors: [], records: 0, partitions: [] };
  }
  return unit.records > 0 ? [...units, unit] : units;
}
