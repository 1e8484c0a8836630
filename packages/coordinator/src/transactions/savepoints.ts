import { filesOf, QuernError } from '@quern/core';
import type { Writes } from './commit.ts';

export const unknownSavepoint = (name: string): QuernError =>
  new QuernError('unknownSavepoint', `SAVEPOINT ${name} does not exist`);

export const filesIn = ({ tables, temporaryTables }: Writes): string[] =>
  [...tables.values(), ...temporaryTables.values()].flatMap(({ edit }) => edit.added.flatMap(filesOf));

/** Some clients set one for each row and release none, so a statement must not cost time by their number. */
export class Savepoints {
  /** By name in lower case. */
  private readonly named = new Map<string, { readonly writes: Writes; readonly index: number }>();
  /** Oldest first, with a gap where a name was used again. */
  private readonly names: (string | undefined)[] = [];
  /** How many of them need each file. */
  private readonly references = new Map<string, number>();

  get writes(): Writes[] {
    return Array.from(this.named.values(), ({ writes }) => writes);
  }

  needs(fileId: string): boolean {
    return this.references.has(fileId);
  }

  set(name: string, writes: Writes): void {
    const key = name.toLowerCase();
    this.remove(key);
    this.named.set(key, { writes, index: this.names.push(key) - 1 });
    this.count(writes, 1);
  }

  /** Removes it and all later ones, and gives what it held. */
  release(name: string): Writes {
    const savepoint = this.named.get(name.toLowerCase());
    if (!savepoint) throw unknownSavepoint(name);
    for (const key of this.names.slice(savepoint.index)) if (key !== undefined) this.remove(key);
    this.names.length = savepoint.index;
    return savepoint.writes;
  }

  private remove(key: string): void {
    const savepoint = this.named.get(key);
    if (!savepoint) return;
    this.named.delete(key);
    this.names[savepoint.index] = undefined;
    this.count(savepoint.writes, -1);
  }

  private count(writes: Writes, step: 1 | -1): void {
    for (const id of filesIn(writes)) {
      const count = (this.references.get(id) ?? 0) + step;
      if (count > 0) this.references.set(id, count);
      else this.references.delete(id);
    }
  }
}
