// Holds a column's numbers until its segment is finished, each block in as few bytes as its own range needs.
import { isUnsigned64, physicalOf, type SqlType } from '@quern/core';
import {
  type Account,
  type Address,
  type Arena,
  BLOCK_ROWS,
  PLAIN_WIDTH,
  type Runtime,
  type Vector,
  vectorFrom,
} from '@quern/wasm';
import { type Bounds, findBounds, findNarrowBounds } from './bounds.ts';
import { Growable } from './growable.ts';
import { fillFlagged, type Numbers, paddedRows, repack, widthFor } from './packing.ts';

/** What the columns of one writer share. */
export interface Workspace {
  readonly runtime: Runtime;
  readonly account: Account;
  /** Lives until the segment is finished. */
  readonly arena: Arena;
  /** Holds nothing from one call of a column to the next. */
  readonly scratch: Growable;
}

/**
 * A value is `base` plus the unsigned number held. A NULL row, and the padding, repeat another row's value, so that
 * kernels over a block need not know of them.
 */
export interface Block extends Numbers {
  readonly base: bigint;
  readonly rowCount: number;
  readonly nullCount: number;
  readonly nulls: Address;
  /** Absent where every row is NULL. */
  readonly bounds: Bounds | undefined;
}

/** Whether values within the bounds can be held as offsets from a 64-bit base. */
export function isNarrowable(type: SqlType, { min, max }: Bounds): boolean {
  const physical = physicalOf(type);
  if (physical === 'float64') return false;
  return physical === 'int64' || (BigInt.asIntN(64, min) === min && BigInt.asIntN(64, max) === max);
}

/** Whether a buffer takes the vector as it is, though it is not plain. */
export const isSimplyNarrow = ({ physical, width, step, dictionary }: Vector, type: SqlType): boolean =>
  physical === 'int64' && width > 0 && width < 8 && step === 1n && !dictionary && !isUnsigned64(type);

export class BlockBuffer {
  private readonly workspace: Workspace;
  private readonly type: SqlType;
  private readonly width: number;
  private readonly blocks: Block[] = [];
  /** Rows wait here until they fill a block, so that blocks are those of the zone map however rows arrive. */
  private readonly staged: Growable;
  private readonly stagedNulls: Growable;
  private stagedRows = 0;
  /** The staged rows after these are not NULL, and their flags have yet to be written. */
  private flaggedRows = 0;

  constructor(workspace: Workspace, type: SqlType) {
    this.workspace = workspace;
    this.type = type;
    this.width = PLAIN_WIDTH[physicalOf(type)];
    this.staged = new Growable(workspace.account);
    this.stagedNulls = new Growable(workspace.account);
  }

  get stagedBytes(): number {
    return this.stagedRows * this.width;
  }

  append(vector: Vector, rowCount: number): void {
    if (rowCount === BLOCK_ROWS && this.stagedRows === 0 && vector.nulls === 0) {
      if (vector.width < this.width) this.addNarrowBlock(vector);
      else this.addBlock(vector.data, rowCount, 0, 0);
      return;
    }
    const fitting = Math.min(rowCount, BLOCK_ROWS - this.stagedRows);
    this.stage(vector, fitting);
    if (this.stagedRows === BLOCK_ROWS) this.addStagedBlock();
    if (fitting < rowCount) this.stage(vectorFrom(vector, fitting), rowCount - fitting);
  }

  finish(): readonly Block[] {
    if (this.stagedRows > 0) this.addStagedBlock();
    return this.blocks;
  }

  release(): void {
    this.staged.release();
    this.stagedNulls.release();
  }

  private stage(vector: Vector, rowCount: number): void {
    const { runtime } = this.workspace;
    const { heap } = runtime;
    const { width } = this;
    const { nulls } = vector;
    const capacity = paddedRows(this.stagedRows + paddedRows(rowCount));
    const data = this.staged.reserve(capacity * width) + this.stagedBytes;
    if (width === 8 || vector.width < width)
      repack(runtime, vector, { data, width }, rowCount, vector.width < width ? vector.base : 0n);
    else heap.copy(data, vector.data, rowCount * width);
    if (nulls !== 0) {
      heap.copy(this.flagsFor(capacity) + this.stagedRows, nulls, rowCount);
      this.flaggedRows += rowCount;
    }
    this.stagedRows += rowCount;
  }

  /** Gives the flags of all the staged rows, with room for `capacity`. */
  private flagsFor(capacity: number): Address {
    const { stagedRows, flaggedRows } = this;
    const flags = this.stagedNulls.reserve(capacity);
    if (flaggedRows < stagedRows) this.workspace.runtime.heap.fill(flags + flaggedRows, stagedRows - flaggedRows, 0);
    this.flaggedRows = stagedRows;
    return flags;
  }

  private addStagedBlock(): void {
    const { runtime } = this.workspace;
    const [data, flags, rowCount] = [this.staged.address, this.flagsFor(paddedRows(this.stagedRows)), this.stagedRows];
    const padded = runtime.heap.bytes(flags, paddedRows(rowCount)).fill(1, rowCount);
    const modelRow = padded.indexOf(0);
    let nullCount = modelRow < 0 ? rowCount : 0;
    if (modelRow >= 0 && padded.includes(1)) {
      const model = data + modelRow * this.width;
      const filled = fillFlagged(runtime, { data, width: this.width }, flags, padded.length, model);
      nullCount = filled - (padded.length - rowCount);
    }
    this.addBlock(data, rowCount, flags, nullCount);
    this.stagedRows = this.flaggedRows = 0;
  }

  private addNarrowBlock(vector: Vector): void {
    const { runtime, arena } = this.workspace;
    const { min, max } = findNarrowBounds(runtime, vector, BLOCK_ROWS, arena.allocate(2 * this.width));
    const bounds = { min: vector.base + min, max: vector.base + max };
    const width = widthFor(max - min);
    const data = arena.allocate(BLOCK_ROWS * width);
    if (width > 0) repack(runtime, vector, { data, width }, BLOCK_ROWS, -min);
    this.blocks.push({ data, width, base: bounds.min, rowCount: BLOCK_ROWS, nullCount: 0, nulls: 0, bounds });
  }

  private addBlock(data: Address, rowCount: number, flags: Address, nullCount: number): void {
    const { runtime, arena } = this.workspace;
    const nulls = nullCount === 0 ? 0 : arena.store(runtime.heap.bytes(flags, rowCount));
    if (nullCount === rowCount) {
      this.blocks.push({ data: 0, width: 0, base: 0n, rowCount, nullCount, nulls, bounds: undefined });
      return;
    }
    const bounds = findBounds(runtime, this.type, data, rowCount, arena.allocate(2 * this.width));
    const narrowable = isNarrowable(this.type, bounds);
    const [base, width] = narrowable ? [bounds.min, widthFor(bounds.max - bounds.min)] : [0n, this.width];
    const block = {
      data: arena.allocate(paddedRows(rowCount) * width),
      width,
      base,
      rowCount,
      nullCount,
      nulls,
      bounds,
    };
    if (!narrowable) runtime.heap.copy(block.data, data, paddedRows(rowCount) * width);
    else if (width > 0) repack(runtime, { data, width: this.width }, block, rowCount, -base);
    this.blocks.push(block);
  }
}
