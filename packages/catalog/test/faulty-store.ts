import { QuernError } from '@quern/core';
import type { Store } from '@quern/storage';

/** `refused` has no effect, `unanswered` has its effect and fails, `torn` leaves a scrap, and `late` lands afterwards. */
export type Fault = 'refused' | 'diskFull' | 'unanswered' | 'torn' | 'late';

/** A store in memory whose writes fail on demand. Several can share one set of files. */
export class FaultyStore implements Store {
  readonly files: Map<string, Uint8Array>;
  reads = 0;
  bytesWritten = 0;
  nextFault: (key: string) => Fault | undefined = () => undefined;
  private delayed: (() => void)[] = [];

  constructor(files = new Map<string, Uint8Array>()) {
    this.files = files;
  }

  async create(key: string, parts: readonly Uint8Array[]): Promise<boolean> {
    await Promise.resolve();
    const bytes = Buffer.concat(parts);
    const put = () => !this.files.has(key) && Boolean(this.files.set(key, bytes));
    const fault = this.nextFault(key);
    this.bytesWritten += bytes.length;
    if (!fault) return put();
    if (fault === 'unanswered') put();
    if (fault === 'late') this.delayed.push(put);
    if (fault === 'torn') this.files.set(`${key}.0.partial`, bytes.subarray(0, bytes.length >> 1));
    throw new QuernError(fault === 'diskFull' ? 'diskFull' : 'fileWrite', `Injected fault: ${fault}`);
  }

  landLateWrites(): void {
    for (const put of this.delayed.splice(0)) put();
  }

  async read(key: string): Promise<Uint8Array | undefined> {
    this.reads++;
    return this.files.get(key);
  }

  async list(prefix: string): Promise<string[]> {
    return [...this.files.keys()].filter((key) => key.startsWith(prefix) && !key.includes('/', prefix.length)).sort();
  }

  async remove(key: string): Promise<void> {
    if (this.nextFault(key)) throw new QuernError('fileWrite', 'Injected fault');
    this.files.delete(key);
  }
}
