import type { Table, View } from '@quern/core';
import { Usage } from '../activity/usage.ts';

/** Thrown through the binder, which cannot wait, when it asks for something that has yet to be loaded. */
const NOT_LOADED = new Error('Something that takes I/O was looked up outside of StatementContext.bind');

/** What a statement has gathered. All of its contexts and attempts share it. */
export class StatementResources {
  readonly usage = new Usage();
  readonly tablesRead = new Set<Table>();
  readonly viewsRead = new Set<View>();
  /** Set where a statement that commits by itself has FOR UPDATE or FOR SHARE in it. */
  hasLockingRead = false;
  private readonly lookUps = new Map<string, PromiseSettledResult<unknown> | undefined>();
  private readonly loads: (() => Promise<void>)[] = [];
  private readonly cleanUps: (() => Promise<void> | void)[] = [];

  /** A key must always stand for the same type. */
  lookUp<T>(key: string, load: () => Promise<T>): T {
    const result = this.lookUps.get(key);
    if (result?.status === 'fulfilled') return result.value as T;
    if (result) throw result.reason;
    if (!this.lookUps.has(key)) {
      this.lookUps.set(key, undefined);
      this.loads.push(async () => {
        this.lookUps.set(key, (await Promise.allSettled([load()]))[0]);
      });
    }
    throw NOT_LOADED;
  }

  /** Binds again after each load. Whatever the binder made of the interruption is disregarded. */
  async bind<T>(attempt: () => T): Promise<T> {
    for (;;) {
      try {
        const bound = attempt();
        if (this.loads.length === 0) return bound;
      } catch (error) {
        if (this.loads.length === 0) throw error;
      }
      for (const load of this.loads.splice(0)) await load();
    }
  }

  defer(cleanUp: () => Promise<void> | void): void {
    this.cleanUps.push(cleanUp);
  }

  /** A failure to clean up must not hide the statement's own outcome. The next start removes what is left. */
  async dispose(onError: (error: unknown) => void): Promise<void> {
    for (const cleanUp of this.cleanUps.splice(0).reverse()) {
      try {
        await cleanUp();
      } catch (error) {
        onError(error);
      }
    }
  }
}
