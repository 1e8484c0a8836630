// A join's table on disk. Its rows are divided by hash into parts, and a thread loads one piece of a part at a time.
import type { BuildSink } from '@quern/core';
import type { Address } from '@quern/wasm';
import type { SpilledBlock } from '../../memory/spill-file.ts';
import type { BuildFacts, KeyFilter } from '../table.ts';
import type { Division } from './partitioner.ts';

export interface Piece {
  readonly rowCount: number;
  readonly blocks: readonly SpilledBlock[];
  /** A bit for each row, which is set once a probe has matched it. Only where the table tracks matches. */
  readonly matches: Address | undefined;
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
  /** By column id. */
  readonly filters: ReadonlyMap<number, KeyFilter>;
}
