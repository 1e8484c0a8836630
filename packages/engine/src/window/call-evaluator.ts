// Computes one window call for sorted rows, a batch at a time and in their order.
import { type Column, expressionKey, type FrameBound, type PartitionSink, typeKey, type WindowCall } from '@quern/core';
import {
  constantOf,
  findAggregate,
  findWindowBody,
  nullOf,
  type SqlValue,
  stringArena,
  type WindowFunction,
  type WindowRow,
} from '@quern/functions';
import {
  type Address,
  type Arena,
  BLOCK_ROWS,
  forRange,
  type I64,
  i64,
  type Kernel,
  type Vector,
  variable,
  when,
} from '@quern/wasm';
import { storePlain } from '../compiler/vector-access.ts';
import type { StepContext } from '../pipeline/step.ts';
import { allocatePlain } from '../rows/row-copier.ts';
import { type RecordLayout, type Run, recordAt } from '../sorting/records.ts';
import { CarriedState, STATE_BYTES, slotBytes } from './carried-state.ts';
import { type FrameSource, frameFinder, needsPeers } from './frames.ts';
import type { MarkLayout } from './marks.ts';
import { type SlidingAggregate, slidingAggregate } from './sliding-aggregate.ts';

/** About the rows of frames that one call of a kernel reads. */
const SLICE_ROWS = 16 * BLOCK_ROWS;

/** What all the calls of a window share. */
export interface WindowLayout {
  readonly sink: PartitionSink;
  readonly records: RecordLayout;
  readonly marks: MarkLayout;
}

/** Whole partitions, in order. */
export interface Unit {
  readonly rows: Run;
  readonly marks: Address;
  /** Lasts as long as the unit. */
  readonly arena: Arena;
}

const SIGNATURE = [
  'address',
  'address',
  'address',
  'address',
  'address',
  'address',
  'address',
  'address',
  'address',
  'address',
] as const;

const readsOf = ({ name }: WindowCall): WindowFunction['reads'] => findWindowBody(name)?.reads ?? 'frame';

export const readsPeers = (call: WindowCall): boolean =>
  readsOf(call) === 'peers' || (readsOf(call) === 'frame' && needsPeers(call.frame));

const hasSuffixes = ({ name, frame }: WindowCall): boolean => !findWindowBody(name) && frame.start.kind !== 'unbounded';

function keyOf(
  { name, column, args, frame, firstRowOnly }: WindowCall,
  { sink, records, marks }: WindowLayout,
): string {
  const field = (own: Column): string => `${records.keyOf(own)} ${typeKey(own.type)}`;
  const bound = (own: FrameBound): string =>
    own.kind === 'range' ? `${field(own.key)} ${field(own.edge)} ${sink.orderBy[0].descending}` : JSON.stringify(own);
  const operands = args.map((argument) => (argument.kind === 'column' ? field(argument) : expressionKey(argument)));
  return `window ${name}(${operands}) ${typeKey(column.type)} ${bound(frame.start)}|${bound(frame.end)} ${firstRowOnly} ${marks.bytes}`;
}

/** Emits the function's code only where the frame differs from that of the last row. */
function oncePerFrame(compute: (row: WindowRow) => SqlValue, { type }: Column, state: CarriedState): SlidingAggregate {
  // The end is held plus one, so that no frame is known at first.
  const [knownStart, knownEnd, result] = [state.number(), state.number(), state.value(type)];
  return (row) => {
    const frame = row.frame();
    when(frame.start.ne(knownStart.get()).or(frame.end.add(1).ne(knownEnd.get())), () => {
      result.set(compute({ ...row, frame: () => frame }));
      knownStart.set(frame.start);
      knownEnd.set(frame.end.add(1));
    });
    return result.get();
  };
}

function bodyOf(call: WindowCall, state: CarriedState, suffixes: I64): SlidingAggregate {
  const { name, column } = call;
  const { type } = column;
  const [declaration, primitive] = [findWindowBody(name), findAggregate(name)?.primitive];
  if (primitive) return slidingAggregate(primitive, type, state, hasSuffixes(call) ? suffixes : undefined);
  if (!declaration) throw new Error(`${name} is neither a window function nor a primitive aggregate`);
  const compute = (row: WindowRow): SqlValue => {
    const result = declaration.emit(row, type);
    return 'scalar' in result ? result : { type, scalar: result };
  };
  return declaration.reads === 'frame' ? oncePerFrame(compute, column, state) : compute;
}

function readerOf(argument: WindowCall['args'][number], load: FrameSource['load']): (row: I64) => SqlValue {
  if (argument.kind === 'column') return (row) => load(argument, row);
  const constant = constantOf(argument.value, argument.type);
  return () => constant;
}

/** The kernel computes the rows from `first` to `end` of a batch that begins at `origin`, and gives where it stopped. */
function compile({ runtime }: StepContext, call: WindowCall, layout: WindowLayout): Kernel<typeof SIGNATURE> {
  const { type } = call.column;
  return runtime.kernel(
    keyOf(call, layout),
    SIGNATURE,
    (addresses, marks, memory, suffixes, strings, data, nulls, origin, first, end) => {
      stringArena.set(strings);
      const state = new CarriedState(memory);
      const load = (column: Column, row: I64): SqlValue => layout.records.load(recordAt(addresses, row), column);
      const [done, budget] = [variable(first), variable(i64(SLICE_ROWS))];
      const charge = (): void => budget.update((left) => left.sub(1));
      // Such a function cannot stop within a frame, so it pays as it reads and stops before the next.
      const paysAfter = findWindowBody(call.name)?.reads === 'frame';
      const args = call.args.map((argument) => {
        const read = readerOf(argument, load);
        return (row: I64): SqlValue => {
          if (paysAfter) charge();
          return read(row);
        };
      });
      const findFrame = frameFinder(call.frame, { state, load, descending: layout.sink.orderBy[0]?.descending });
      const body = bodyOf(call, state, suffixes);
      forRange(first, end, (index, { exit }) => {
        const spend = (): void => {
          exit.jumpIf(budget.get().le(0));
          charge();
        };
        if (paysAfter) spend();
        const row: WindowRow = {
          index,
          args,
          partition: layout.marks.partition(marks, index),
          peers: () => layout.marks.peers(marks, index),
          peerSetNumber: () => layout.marks.peerSetNumber(marks, index),
          frame: () => findFrame({ ...row, spend }),
        };
        const store = (value: SqlValue): void => void storePlain({ ...value, type }, data, nulls, index.sub(origin));
        const compute = (): void => store(body(row, spend));
        if (call.firstRowOnly) when(index.eq(row.partition.start), compute, () => store(nullOf(type)));
        else compute();
        done.set(index.add(1));
      });
      state.save();
      return done.get();
    },
  );
}

export class CallEvaluator {
  /** The results for the current batch. */
  readonly vector: Vector;
  private readonly call: WindowCall;
  private readonly kernel: Kernel<typeof SIGNATURE>;
  private state: Address = 0;
  private suffixes: Address = 0;

  constructor(context: StepContext, call: WindowCall, layout: WindowLayout, maxRows: number) {
    this.call = call;
    this.kernel = compile(context, call, layout);
    this.vector = allocatePlain(context.arena, call.column.type, Math.min(maxRows, BLOCK_ROWS));
  }

  /** Takes a unit's batches in order. It yields where frames are long. */
  *evaluate({ rows, marks, arena }: Unit, first: number, end: number): Generator<void> {
    const { call, vector } = this;
    if (first === 0) {
      this.state = arena.allocateZeroed(STATE_BYTES);
      this.suffixes = hasSuffixes(call) ? arena.allocate(slotBytes(call.column.type) * rows.count) : 0;
    }
    for (let done = first; ; yield) {
      const { state, suffixes } = this;
      done = this.kernel(
        rows.addresses,
        marks,
        state,
        suffixes,
        arena.handle,
        vector.data,
        vector.nulls,
        first,
        done,
        end,
      );
      if (done === end) return;
    }
  }
}
