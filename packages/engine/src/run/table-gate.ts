import type { QueryMemory } from '../memory/query-memory.ts';

/**
 * Lets a query work on several tables at once only while there is room for them all. Otherwise each would count on the
 * same free memory, or take buffers for spilling beside all the others.
 */
export class TableGate {
  private readonly memory: QueryMemory;
  private readonly running = new Set<Promise<unknown>>();
  private expectedBytes = 0;

  constructor(memory: QueryMemory) {
    this.memory = memory;
  }

  /** `make` must wait for no other work of the query. */
  async pass<T>(bytes: number, make: () => Promise<T>): Promise<T> {
    while (this.running.size > 0 && !this.memory.hasRoomFor(this.expectedBytes + bytes))
      await Promise.race(this.running);
    const making = make();
    this.running.add(making);
    this.expectedBytes += bytes;
    try {
      return await making;
    } finally {
      this.running.delete(making);
      this.expectedBytes -= bytes;
    }
  }
}
