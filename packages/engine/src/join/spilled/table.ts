// A join's table on disk. Its rows are divided by hash into parts, and a thread loads one piece of a part at a time.
import type { BuildSink } from '@quern/core';
import { type Address, forRange, i64, V128 } from '@quern/wasm';
import { type Extent, readExtent, type SpilledBlock, writeExtent } from '../../memory/spill-file.ts';
import type { StepContext } from '../../pipeline/step.ts';
import type { BuildFacts, KeyFilter } from '../table.ts';
import type { Division } from './partitioner.ts';

export interface Piece {
  readonly rowCount: number;
  readonly blocks: readonly SpilledBlock[];
  /** A byte for each row, which is 1 once a probe has matched it. Only where the table tracks matches. */
  readonly matches: Extent | undefined;
}

export interface Divided {
  readonly division: Division;
  readonly parts: readonly Part[];
}

/** A part has several pieces only where hashing cannot divide it. */
export type Part = Divided | { readonly pieces: readonly Piece[] };

export interface SpilledTable extends Divided {
  readonly sink: BuildSink;
  readonly rowCount: number;
  readonly build: BuildFacts;
  /** Those of all parts, and those of the rows whose keys are NULL. */
  readonly pieces: readonly Piece[];
  /** One shared word, which is 1 while a thread adds to the matches of a piece. */
  readonly matchesLock: Int32Array;
  /** By column id. */
  readonly filters: ReadonlyMap<number, KeyFilter>;
}

/** Adds the matches that this thread has found in its copy of a piece to those on disk. */
export function recordMatches(
  context: StepContext,
  { matchesLock }: SpilledTable,
  matches: Extent,
  own: Address,
): void {
  const add = context.runtime.kernel('add matches', ['address', 'address', 'address'], (all, some, count) =>
    forRange(
      i64(0),
      count,
      (row) =>
        V128.load(all.add(row))
          .or(V128.load(some.add(row)))
          .storeAt(all.add(row)),
      16,
    ),
  );
  const known = context.arena.allocate(matches.sizeBytes);
  while (Atomics.exchange(matchesLock, 0, 1) === 1) Atomics.wait(matchesLock, 0, 1);
  try {
    readExtent(context, matches, known);
    add(known, own, matches.sizeBytes);
    writeExtent(context, matches, known);
  } finally {
    Atomics.store(matchesLock, 0, 0);
    Atomics.notify(matchesLock, 0);
  }
}
