// A path is checked before it is opened, and a link may be put into it in between. Linux tells what was really opened.
import { readlinkSync, realpathSync } from 'node:fs';

/** A name for an open file or folder. On Linux it leads there whatever becomes of the path by which it was opened. */
export const nameOfOpened = (descriptor: number, path: string): string =>
  process.platform === 'linux' ? `/proc/self/fd/${descriptor}` : path;

/** Whether a path that had no links in it led to the same place when it was opened. */
export const isOpenedAt = (descriptor: number, realPath: string): boolean =>
  (process.platform === 'linux' ? readlinkSync : realpathSync.native)(nameOfOpened(descriptor, realPath)) === realPath;
