import { closeSync, openSync } from 'node:fs';

const MAX_OPEN_FILES = 32;

/**
 * The files that were read in this turn of the event loop, kept open. They stay no longer, since a removed file keeps
 * its disk space while it is open, and only its remover knows that it went.
 */
export class DescriptorCache {
  /** The least recently used comes first. */
  private readonly descriptors = new Map<string, number>();

  /** Valid until the next call or the next turn of the event loop. */
  open(path: string): number {
    const descriptor = this.descriptors.get(path) ?? openSync(path, 'r');
    if (this.descriptors.size === 0) setImmediate(() => this.shrinkTo(0));
    this.descriptors.delete(path);
    this.descriptors.set(path, descriptor);
    this.shrinkTo(MAX_OPEN_FILES);
    return descriptor;
  }

  private shrinkTo(count: number): void {
    for (const [path, descriptor] of this.descriptors) {
      if (this.descriptors.size <= count) return;
      this.descriptors.delete(path);
      closeSync(descriptor);
    }
  }
}
