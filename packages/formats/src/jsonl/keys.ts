// The keys that a scan has met. Each spelling has an entry in the heap, which remembers the key that came after it
// last time. Rows mostly repeat the order of the row before, so one comparison finds a key. The others are found in a
// cache by hash, and only those that miss there come here.
import { isUtf8 } from 'node:buffer';
import type { Address, Arena, Heap } from '@quern/wasm';

/** Offsets in an entry. Its text runs from after the opening quote, and includes the closing one. */
export const ENTRY = { next: 0, spans: 8, length: 16, keepsJson: 20, kinds: 24, text: 32 };
/** What values a key has had. Recorded only for keys that are not read. */
export const KIND = { literal: 1, string: 2, nested: 4 };
export const CACHE_SLOTS = 2048;
/** Files that use ids as keys have no end of them. */
const MAX_IGNORED_SPELLINGS = 16_384;

export interface KeyTarget {
  readonly spans: Address;
  /** Whether strings keep their quotes and escapes. */
  readonly keepsJson: boolean;
}

export interface SeenKey {
  /** Absent if it is not valid UTF-8. */
  readonly name: string | undefined;
  readonly kinds: number;
}

export class Keys {
  readonly cache: Address;
  /** Comes before each row's first key, and stands for ignored keys that there is no room for. It matches no text. */
  readonly origin: Address;
  private readonly heap: Heap;
  private readonly arena: Arena;
  private readonly targets: ReadonlyMap<string, KeyTarget>;
  private readonly entries = new Map<string, { readonly name: string | undefined; readonly address: Address }>();

  /** `targets` is by name in lower case. */
  constructor(heap: Heap, arena: Arena, targets: ReadonlyMap<string, KeyTarget>) {
    this.heap = heap;
    this.arena = arena;
    this.targets = targets;
    this.origin = arena.allocateZeroed(ENTRY.text);
    this.link(this.origin, ENTRY.next, this.origin);
    this.cache = arena.store(new BigInt64Array(CACHE_SLOTS).fill(BigInt(this.origin)));
  }

  get count(): number {
    return this.entries.size;
  }

  get isFull(): boolean {
    return this.count >= MAX_IGNORED_SPELLINGS;
  }

  /** In the order in which they came. */
  seen(): SeenKey[] {
    return Array.from(this.entries.values(), ({ name, address }) => ({
      name,
      kinds: this.heap.view(Int32Array, address + ENTRY.kinds, 1)[0],
    }));
  }

  /** The kernel has checked the escapes. */
  entryOf(start: Address, length: number): Address {
    const text = this.heap.bytes(start, length);
    const spelling = text.toString('latin1');
    const known = this.entries.get(spelling);
    if (known) return known.address;
    const name: string | undefined = isUtf8(text) ? JSON.parse(`"${text}`) : undefined;
    const target = name === undefined ? undefined : this.targets.get(name.toLowerCase());
    if (!target && this.isFull) return this.origin;
    const address = this.arena.allocateZeroed(ENTRY.text + length);
    this.link(address, ENTRY.next, this.origin);
    this.link(address, ENTRY.spans, target?.spans ?? 0);
    this.heap.view(Int32Array, address + ENTRY.length, 2).set([length, Number(target?.keepsJson ?? true)]);
    this.heap.write(address + ENTRY.text, text);
    this.entries.set(spelling, { name, address });
    return address;
  }

  private link(entry: Address, offset: number, to: Address): void {
    this.heap.view(BigInt64Array, entry + offset, 1)[0] = BigInt(to);
  }
}
