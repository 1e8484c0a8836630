import { verifyPages } from './page.ts';
import { readerOf, SegmentFile } from './segment-file.ts';

/** Tests every checksum of a segment's file, and throws as a query that read the damaged part would. */
export function verifySegmentFile(id: string, bytes: Uint8Array): void {
  const file = new SegmentFile(readerOf(bytes), { id });
  for (const columnId of file.columnIds) {
    const { layout, pagesOffset } = file.readLayout(columnId);
    verifyPages(file, layout.pageTable, pagesOffset);
  }
}
