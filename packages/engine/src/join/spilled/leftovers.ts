import { BLOCK_ROWS } from '@quern/wasm';
import { type Extent, readExtent, type SpilledBlock } from '../../memory/spill-file.ts';
import type { Source, StepContext } from '../../pipeline/step.ts';
import { keepLeftovers } from '../leftovers.ts';
import { keptOf } from '../table.ts';
import { BlockReader } from './block-reader.ts';
import type { SpilledTable } from './table.ts';

/** Each block of the pieces that this thread claims, with its rows' matches. */
function* claimedBlocks({ pieces }: SpilledTable, claim: () => number): Generator<[SpilledBlock, Extent]> {
  for (let piece = pieces[claim()]; piece?.matches; piece = pieces[claim()]) {
    let { offset } = piece.matches;
    for (const block of piece.blocks) {
      yield [block, { ...piece.matches, offset, sizeBytes: block.rowCount }];
      offset += block.rowCount;
    }
  }
}

export function spilledLeftovers(
  context: StepContext,
  table: SpilledTable,
  matched: boolean,
  claim: () => number,
): Source {
  const reader = new BlockReader(context, table.sink.columns, keptOf(table.sink).types);
  const [flags, selection] = [1, 4].map((bytes) => context.arena.allocate(bytes * BLOCK_ROWS));
  const blocks = claimedBlocks(table, claim);
  const next = (): boolean => {
    const { done, value } = blocks.next();
    if (done) return false;
    reader.read(value[0]);
    readExtent(context, value[1], flags);
    keepLeftovers(context, reader.batch, selection, flags, matched);
    return true;
  };
  return { batch: reader.batch, next };
}
