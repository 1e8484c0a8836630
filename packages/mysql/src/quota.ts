import type { QuernError } from '@quern/core';

/** An amount of something that all clients share. What doesn't fit is refused, and never waited for. */
export class Quota {
  used = 0;
  private readonly limit: number;
  private readonly exhausted: () => QuernError;

  constructor(limit: number, exhausted: () => QuernError) {
    this.limit = limit;
    this.exhausted = exhausted;
  }

  take(amount: number): void {
    if (this.used + amount > this.limit) throw this.exhausted();
    this.used += amount;
  }

  giveBack(amount: number): void {
    this.used -= amount;
  }
}
