// An array that is larger than memory, which generated code reads by index. Each place in the code that does so is a
// site, which pins one page: it costs a comparison while the index stays there, and calls the cache when it leaves.
import assert from 'node:assert';
import { type Address, type Arena, callHost, type I64, when } from '@quern/wasm';
import type { StepContext } from '../pipeline/step.ts';

const SITE = { first: 0, count: 8, elements: 16, bytes: 24 } as const;
/** Far more than any call's code has. */
const MAX_SITES = 128;

export interface PageSpan {
  readonly first: number;
  readonly count: number;
}

/** Where the pages of an array come from. */
export interface Pager<Span extends PageSpan> {
  spanAt(index: number): Span;
  /** Gives the address of its first element. */
  load(span: Span, arena: Arena): Address;
  /** Is called before a page is dropped. */
  save?(span: Span, elements: Address): void;
}

interface Loaded<Span> {
  readonly span: Span;
  readonly elements: Address;
  readonly arena: Arena;
  pins: number;
}

/** This thread's, by the addresses of their tables of sites. */
const caches = new Map<Address, Pick<PageCache<PageSpan>, 'pin'>>();

/** The sites of one kernel. */
export class Sites {
  private readonly table: I64;
  private count = 0;

  constructor(table: I64) {
    this.table = table;
  }

  /** Emits the address of an element. It is good until this same code runs again. */
  elementAt(index: I64, elementBytes: number): I64 {
    assert(this.count < MAX_SITES);
    const site = this.table.add(SITE.bytes * this.count++);
    const place = (): I64 => index.sub(site.loadI64(8, SITE.first));
    const move = (table: Address, own: Address, wanted: number): unknown => caches.get(table)?.pin(own, wanted);
    when(place().geUnsigned(site.loadI64(8, SITE.count)), () =>
      callHost(['address', 'address', 'address'], [], move, this.table, site, index),
    );
    return site.loadI64(8, SITE.elements).at(place(), elementBytes);
  }
}

export class PageCache<Span extends PageSpan> {
  private readonly context: StepContext;
  private readonly pager: Pager<Span>;
  private readonly budgetBytes: number;
  /** By their first indexes, the least recently pinned first. */
  private readonly pages = new Map<number, Loaded<Span>>();
  private readonly pinned = new Map<Address, Loaded<Span>>();
  private readonly spareArenas: Arena[] = [];
  private sizeBytes = 0;

  /** It lasts as long as the context. Pinned pages may take it past the budget. */
  constructor(context: StepContext, pager: Pager<Span>, budgetBytes: number) {
    this.context = context;
    this.pager = pager;
    this.budgetBytes = budgetBytes;
  }

  /** A table for the `Sites` of one kernel. */
  newSites(): Address {
    const table = this.context.arena.allocateZeroed(SITE.bytes * MAX_SITES);
    caches.set(table, this);
    this.context.onRelease(() => caches.delete(table));
    return table;
  }

  /** Moves a site to the page that has the index, and gives the address of the page's first element. */
  pin(site: Address, index: number): Address {
    const [span, left] = [this.pager.spanAt(index), this.pinned.get(site)];
    if (left) left.pins--;
    const page = this.pages.get(span.first) ?? this.load(span);
    page.pins++;
    this.pages.delete(span.first);
    this.pages.set(span.first, page);
    this.pinned.set(site, page);
    this.context.heap.write(site, BigUint64Array.from([span.first, span.count, page.elements], BigInt));
    return page.elements;
  }

  private load(span: Span): Loaded<Span> {
    for (const page of this.pages.values()) {
      if (this.sizeBytes < this.budgetBytes) break;
      if (page.pins === 0) this.drop(page);
    }
    const arena = this.spareArenas.pop() ?? this.context.newArena();
    const elements = this.pager.load(span, arena);
    this.sizeBytes += arena.sizeBytes;
    return { span, elements, arena, pins: 0 };
  }

  private drop({ span, elements, arena }: Loaded<Span>): void {
    this.pager.save?.(span, elements);
    this.pages.delete(span.first);
    this.sizeBytes -= arena.sizeBytes;
    arena.reset();
    this.spareArenas.push(arena);
  }
}
