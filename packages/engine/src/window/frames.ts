// Finds each row's frame.
import type { Column, Frame, FrameBound } from '@quern/core';
import type { RowSpan, SqlValue, WindowRow } from '@quern/functions';
import { choose, type I32, type I64, loop, type Variable } from '@quern/wasm';
import { compareRows } from '../sorting/sort-words.ts';
import type { CarriedState } from './carried-state.ts';

interface Place extends Pick<WindowRow, 'index' | 'partition' | 'peers'> {
  /** Is called before a search passes a row. It may leave the kernel, which then takes up the search again. */
  spend(): void;
}

type Side = keyof Frame;

export interface FrameSource {
  readonly state: CarriedState;
  /** The direction of the window's only sort key, where a bound is a range. */
  readonly descending: boolean;
  load(column: Column, row: I64): SqlValue;
}

export const needsPeers = ({ start, end }: Frame): boolean =>
  [start, end].some(({ kind }) => kind === 'peers' || kind === 'range');

const clamp = (row: I64, { start, end }: RowSpan): I64 => row.lt(start).select(start, row.gt(end).select(end, row));

/**
 * Walks from the last row's bound, so all rows together cost one pass. It may walk back, since adding months to a
 * later time can give an earlier one.
 */
function walkTo(cursor: Variable<I64>, { partition, spend }: Place, isBefore: (row: I64) => I32): I64 {
  cursor.update((row) => clamp(row, partition));
  loop(({ exit }) => {
    const row = cursor.get().sub(1);
    exit.jumpIf(row.lt(partition.start));
    exit.jumpIf(isBefore(row));
    cursor.set(row);
  });
  loop(({ exit }) => {
    const row = cursor.get();
    exit.jumpIf(row.eq(partition.end));
    exit.jumpIf(isBefore(row).not());
    spend();
    cursor.set(row.add(1));
  });
  return cursor.get();
}

function boundFinder(bound: FrameBound, side: Side, { state, descending, load }: FrameSource): (place: Place) => I64 {
  // An end lies after its row, or after the last that ties with the edge.
  const past = side === 'end' ? 1 : 0;
  switch (bound.kind) {
    case 'unbounded':
      return ({ partition }) => partition[side];
    case 'peers':
      return ({ peers }) => peers()[side];
    case 'rows':
      return ({ index, partition }) => clamp(index.add(bound.offset + past), partition);
    case 'range': {
      const [cursor, keys] = [state.number(), [{ column: bound.key, descending }]];
      return (place) => {
        const { index, peers } = place;
        const [{ isNull }, edge] = [load(bound.key, index), load(bound.edge, index)];
        const isBefore = (row: I64): I32 =>
          compareRows(
            keys,
            () => load(bound.key, row),
            () => edge,
          ).lt(past);
        const walk = (): I64 => walkTo(cursor, place, isBefore);
        return isNull ? choose(isNull, () => peers()[side], walk) : walk();
      };
    }
  }
}

/** Call it before the loop over the rows, and what it gives within. */
export function frameFinder(frame: Frame, source: FrameSource): (place: Place) => RowSpan {
  const [start, end] = [boundFinder(frame.start, 'start', source), boundFinder(frame.end, 'end', source)];
  return (place) => ({ start: start(place), end: end(place) });
}
