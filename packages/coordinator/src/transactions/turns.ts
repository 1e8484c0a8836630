// One writer at a time validates against a table and queues its commit. Turns are taken in order of arrival, so quick
// writers cannot starve a slow one, and in order of table id, so that nobody deadlocks.

export interface TurnRequest {
  readonly tableId: number;
  /** A shared turn only keeps writers out, as LOCK TABLES ... READ does. */
  readonly isShared?: boolean;
}

interface Waiter {
  readonly isShared: boolean;
  admit(): void;
}

interface Line {
  holderCount: number;
  isShared: boolean;
  readonly waiters: Set<Waiter>;
}

export class TableTurns {
  /** Only of tables whose turn is held. */
  private readonly lines = new Map<number, Line>();

  /** No table may be asked for twice. Gives the function that ends the turns. */
  async take(requests: readonly TurnRequest[], signal: AbortSignal): Promise<() => void> {
    const taken: number[] = [];
    const release = (): void => {
      for (const tableId of taken.splice(0)) this.leave(tableId);
    };
    try {
      for (const { tableId, isShared = false } of requests.toSorted((left, right) => left.tableId - right.tableId)) {
        await this.enter(tableId, isShared, signal);
        taken.push(tableId);
      }
    } catch (error) {
      release();
      throw error;
    }
    return release;
  }

  private enter(tableId: number, isShared: boolean, signal: AbortSignal): Promise<void> | undefined {
    signal.throwIfAborted();
    const line = this.lines.get(tableId) ?? { holderCount: 0, isShared, waiters: new Set() };
    this.lines.set(tableId, line);
    if (line.holderCount === 0 || (isShared && line.isShared && line.waiters.size === 0)) {
      line.holderCount++;
      return;
    }
    return new Promise((resolve, reject) => {
      const giveUp = (): void => {
        line.waiters.delete(waiter);
        reject(signal.reason);
      };
      const admit = (): void => {
        signal.removeEventListener('abort', giveUp);
        resolve();
      };
      const waiter = { isShared, admit };
      signal.addEventListener('abort', giveUp, { once: true });
      line.waiters.add(waiter);
    });
  }

  private leave(tableId: number): void {
    const line = this.lines.get(tableId);
    if (!line || --line.holderCount > 0) return;
    for (const waiter of line.waiters) {
      if (line.holderCount > 0 && !(line.isShared && waiter.isShared)) break;
      line.waiters.delete(waiter);
      line.holderCount++;
      line.isShared = waiter.isShared;
      waiter.admit();
    }
    if (line.holderCount === 0) this.lines.delete(tableId);
  }
}
