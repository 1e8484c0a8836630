// What the writers of number and string columns have in common.
import type { SegmentStatistics } from '@quern/core';
import { type Address, BLOCK_ROWS, type Vector } from '@quern/wasm';
import { type ColumnLayout, PAGE_ROWS } from '../format/column-layout.ts';
import type { PageWriter } from '../format/page.ts';
import type { Block } from './block-buffer.ts';

export interface FinishedColumn {
  readonly layout: ColumnLayout;
  readonly statistics: SegmentStatistics;
}

/** Serves one segment. */
export interface ColumnWriter {
  /** What it holds outside the workspace. */
  readonly ownBytes: number;
  append(vector: Vector, rowCount: number): void;
  finish(pages: PageWriter): FinishedColumn;
  release(): void;
}

const PAGE_BLOCKS = PAGE_ROWS / BLOCK_ROWS;

/** Has `writeBlock` put each block's final values into `buffer`, which has room for a page, and adds the pages. */
export function writePages(
  pages: PageWriter,
  blocks: readonly Block[],
  buffer: Address,
  width: number,
  writeBlock: (block: Block, target: Address) => void,
): void {
  for (let first = 0; first < blocks.length; first += PAGE_BLOCKS) {
    let rowCount = 0;
    for (const block of blocks.slice(first, first + PAGE_BLOCKS)) {
      writeBlock(block, buffer + rowCount * width);
      rowCount += block.rowCount;
    }
    if (width > 0) pages.addValues(buffer, width, rowCount);
  }
}
