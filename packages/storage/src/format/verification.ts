import type { Store } from '../store/index.ts';
import { verifyPages } from './page.ts';
import { SegmentFile } from './segment-file.ts';

/** Tests every checksum of a segment's file, and throws as a query that read the damaged part would. */
export function verifySegmentFile(store: Store, id: string, bytes: Uint8Array): void {
  const file = new SegmentFile(store, { id, bytes });
  for (const columnId of file.columnIds) {
    const { layout, pagesOffset } = file.readLayout(columnId);
    verifyPages(file, layout.pageTable, pagesOffset);
  }
}
