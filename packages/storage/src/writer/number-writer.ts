import { type ColumnStatistics, physicalOf, type SqlType } from '@quern/core';
import { type Address, BLOCK_ROWS, PLAIN_WIDTH, type Vector } from '@quern/wasm';
import { PAGE_ROWS, type Zones } from '../format/column-layout.ts';
import type { PageWriter } from '../format/page.ts';
import { type Block, BlockBuffer, isNarrowable, type Workspace } from './block-buffer.ts';
import { type Bounds, floatOfKey } from './bounds.ts';
import { type ColumnWriter, type FinishedColumn, writePages } from './column-writer.ts';
import { commonDivisor, divideWords, extendSigns, fillFlagged, repack, widthFor } from './packing.ts';
import { sketchOfBlocks } from './sketches.ts';

/** A value is `base + step * stored`. */
interface Encoding {
  readonly width: number;
  readonly base: bigint;
  readonly step: bigint;
}

const unchanged = (width: number): Encoding => ({ width, base: 0n, step: 1n });

function overallBounds(blocks: readonly Block[]): Bounds | undefined {
  const all = blocks.flatMap((block) => block.bounds ?? []);
  if (all.length === 0) return undefined;
  let { min, max } = all[0];
  for (const bounds of all) {
    if (bounds.min < min) min = bounds.min;
    if (bounds.max > max) max = bounds.max;
  }
  return { min, max };
}

/** A double that equals the integer, or lies just beyond it in the direction given. */
function roundOutward(value: bigint, direction: 1 | -1): number {
  const nearest = Number(value);
  const isInside = direction > 0 ? nearest < value : nearest > value;
  return isInside ? nearest + direction * Math.abs(nearest) * Number.EPSILON : nearest;
}

export class NumberWriter implements ColumnWriter {
  private readonly workspace: Workspace;
  private readonly type: SqlType;
  private readonly buffer: BlockBuffer;

  constructor(workspace: Workspace, type: SqlType) {
    this.workspace = workspace;
    this.type = type;
    this.buffer = new BlockBuffer(workspace, type);
  }

  get ownBytes(): number {
    return this.buffer.stagedBytes;
  }

  append(vector: Vector, rowCount: number): void {
    this.buffer.append(vector, rowCount);
  }

  finish(pages: PageWriter): FinishedColumn {
    const { runtime, scratch } = this.workspace;
    const physical = physicalOf(this.type);
    const words = scratch.reserve(8 * BLOCK_ROWS + PLAIN_WIDTH[physical] * PAGE_ROWS);
    const page = words + 8 * BLOCK_ROWS;
    const blocks = this.buffer.finish();
    const bounds = overallBounds(blocks);
    const encoding = this.chooseEncoding(blocks, bounds, words);
    const { width, base, step } = encoding;
    if (width > 0) {
      writePages(pages, blocks, page, width, (block, data) => {
        if (block.bounds) this.encodeBlock(block, encoding, data, words);
        if (block.nulls !== 0) fillFlagged(runtime, { data, width }, block.nulls, block.rowCount, 0);
      });
    }
    const nullCount = blocks.reduce((sum, block) => sum + block.nullCount, 0);
    if (nullCount > 0) {
      writePages(pages, blocks, page, 1, ({ nulls, rowCount }, flags) => {
        if (nulls === 0) runtime.heap.fill(flags, rowCount, 0);
        else runtime.heap.copy(flags, nulls, rowCount);
      });
    }
    const zones = this.zonesOf(blocks, encoding);
    const layout = { physical, width, base, step, hasNulls: nullCount > 0, zones, pageTable: pages.table };
    const sketch = sketchOfBlocks(this.workspace, blocks);
    return { layout, statistics: { ...this.statisticsOf(nullCount, bounds), sketch } };
  }

  release(): void {
    this.buffer.release();
  }

  private chooseEncoding(blocks: readonly Block[], bounds: Bounds | undefined, words: Address): Encoding {
    const physical = physicalOf(this.type);
    if (!bounds) return unchanged(physical === 'float64' ? 8 : 0);
    if (!isNarrowable(this.type, bounds)) return unchanged(PLAIN_WIDTH[physical]);
    const { runtime } = this.workspace;
    const range = bounds.max - bounds.min;
    const width = widthFor(range);
    const withoutStep = width === 8 ? unchanged(8) : { width, base: bounds.min, step: 1n };
    if (width <= 1) return withoutStep;
    let step = range;
    for (const block of blocks.filter((candidate) => candidate.bounds)) {
      repack(runtime, block, { data: words, width: 8 }, block.rowCount, block.base - bounds.min);
      step = commonDivisor(runtime, words, block.rowCount, step);
      // A step costs every reader a multiplication, so it has to save bytes.
      if (widthFor(range / step) === width) return withoutStep;
    }
    return { width: widthFor(range / step), base: bounds.min, step };
  }

  private encodeBlock(block: Block, { width, base, step }: Encoding, data: Address, words: Address): void {
    const { runtime } = this.workspace;
    const { rowCount } = block;
    const [target, widened] = [
      { data, width },
      { data: words, width: 8 },
    ];
    if (block.width > 8) {
      runtime.heap.copy(data, block.data, rowCount * width);
    } else if (width > 8) {
      repack(runtime, block, widened, rowCount, block.base);
      extendSigns(runtime, words, target, rowCount);
    } else if (step > 1n) {
      repack(runtime, block, widened, rowCount, block.base - base);
      divideWords(runtime, words, rowCount, step);
      repack(runtime, widened, target, rowCount, 0n);
    } else {
      repack(runtime, block, target, rowCount, block.base - base);
    }
  }

  private zonesOf(blocks: readonly Block[], { base, step }: Encoding): Zones {
    const edge = (key: bigint, direction: 1 | -1): number => {
      if (this.type.kind !== 'float') return roundOutward((key - base) / step, direction);
      const value = floatOfKey(key);
      return Number.isNaN(value) ? Infinity : value;
    };
    return {
      min: Float64Array.from(blocks, ({ bounds }) => (bounds ? edge(bounds.min, -1) : Infinity)),
      max: Float64Array.from(blocks, ({ bounds }) => (bounds ? edge(bounds.max, 1) : -Infinity)),
      nullCounts: Int32Array.from(blocks, (block) => block.nullCount),
    };
  }

  private statisticsOf(nullCount: number, bounds: Bounds | undefined): ColumnStatistics {
    if (!bounds) return { nullCount };
    if (this.type.kind !== 'float') return { nullCount, bounds };
    const [min, max] = [floatOfKey(bounds.min), floatOfKey(bounds.max)];
    return Number.isNaN(max) ? { nullCount } : { nullCount, bounds: { min, max } };
  }
}
