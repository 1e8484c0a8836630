import { QuernError } from '@quern/core';

const malformed = (): QuernError => new QuernError('malformedPacket', 'Malformed communication packet');

/** Reads the fields of a client's packet in order, and refuses one that ends too soon. */
export class Fields {
  private readonly packet: Buffer;
  private readonly tooShort: () => QuernError;
  private at = 0;

  constructor(packet: Buffer, tooShort = malformed) {
    this.packet = packet;
    this.tooShort = tooShort;
  }

  get isAtEnd(): boolean {
    return this.at === this.packet.length;
  }

  bytes(count: number): Buffer {
    return this.packet.subarray(this.advance(count), this.at);
  }

  /** Unsigned, and of at most six bytes. */
  integer(byteCount: number): number {
    return this.packet.readUIntLE(this.advance(byteCount), byteCount);
  }

  prefixedBytes(): Buffer {
    const first = this.integer(1);
    if (first < 0xfb) return this.bytes(first);
    if (first === 0xfe) return this.bytes(Number(this.bytes(8).readBigUInt64LE()));
    if (first !== 0xfc && first !== 0xfd) throw this.tooShort();
    return this.bytes(this.integer(first === 0xfc ? 2 : 3));
  }

  /** Clients leave out the terminator at the end of a packet. */
  terminatedText(): string {
    const terminator = this.packet.indexOf(0, this.at);
    return terminator < 0
      ? this.rest().toString()
      : this.packet.toString('utf8', this.advance(terminator + 1 - this.at), terminator);
  }

  rest(): Buffer {
    return this.bytes(this.packet.length - this.at);
  }

  private advance(count: number): number {
    if (this.at + count > this.packet.length) throw this.tooShort();
    this.at += count;
    return this.at - count;
  }
}
