import type { Account, Address } from '@quern/wasm';

/** A block of the heap that moves when it has to grow. */
export class Growable {
  address: Address = 0;
  sizeBytes = 0;
  private readonly account: Account;

  constructor(account: Account) {
    this.account = account;
  }

  /** Makes room for `bytes`, and keeps the contents. */
  reserve(bytes: number): Address {
    if (bytes <= this.sizeBytes) return this.address;
    const sizeBytes = 2 ** Math.ceil(Math.log2(bytes));
    const address = this.account.allocate(sizeBytes);
    this.account.heap.copy(address, this.address, this.sizeBytes);
    this.release();
    [this.address, this.sizeBytes] = [address, sizeBytes];
    return address;
  }

  release(): void {
    if (this.address !== 0) this.account.free(this.address);
    this.address = this.sizeBytes = 0;
  }
}
