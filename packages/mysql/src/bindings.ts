import { QuernError } from '@quern/core';
import type { Parameter } from '@quern/sql';
import type { Fields } from './fields.ts';
import { requireAscii } from './latin1.ts';
import { badParameters, isBinaryType, NULL_PARAMETER, readParameter, stringParameter } from './parameters.ts';
import type { Quota } from './quota.ts';

/** Long data for one parameter. The buffer doubles, so that many small pieces cost no more than their bytes. */
interface LongValue {
  readonly buffer: Buffer;
  readonly length: number;
}

const NO_VALUE: LongValue = { buffer: Buffer.alloc(0), length: 0 };

/** What a client has said of a statement's parameters ahead of an execution: their types, and long data. */
export class Bindings {
  private readonly count: number;
  private readonly limitBytes: number;
  private readonly quota: Quota;
  private readonly longValues = new Map<number, LongValue>();
  private types?: number[];
  /** Long data gets no answer, so its error waits for the execution. */
  private failure?: QuernError;

  constructor(count: number, limitBytes: number, quota: Quota) {
    this.count = count;
    this.limitBytes = limitBytes;
    this.quota = quota;
  }

  addLongData(fields: Fields): void {
    if (this.failure) return;
    try {
      this.append(fields.integer(2), fields.rest());
    } catch (error) {
      this.clearLongData();
      this.failure = QuernError.from(error);
    }
  }

  clearLongData(): void {
    for (const { buffer } of this.longValues.values()) this.quota.giveBack(buffer.length);
    this.longValues.clear();
    this.failure = undefined;
  }

  /** Reads a bitmap of NULLs, the types unless they are those of last time, and the values that remain. */
  read(fields: Fields, isLatin1: boolean): Parameter[] {
    const nulls = fields.bytes((this.count + 7) >> 3);
    if (this.count > 0 && fields.integer(1)) this.types = Array.from({ length: this.count }, () => fields.integer(2));
    if (this.failure) throw this.failure;
    if (this.count === 0) return [];
    if (!this.types) throw badParameters("the parameters' types were never sent");
    return this.types.map((type, index) => {
      const long = this.longValues.get(index);
      if (!long && (nulls[index >> 3] >> (index & 7)) & 1) return NULL_PARAMETER;
      const parameter = long
        ? stringParameter(long.buffer.subarray(0, long.length), type)
        : readParameter(fields, type);
      if (isLatin1 && parameter.kind === 'string' && !isBinaryType(type)) requireAscii(parameter.bytes);
      return parameter;
    });
  }

  private append(index: number, piece: Buffer): void {
    if (index >= this.count) throw badParameters(`long data was sent for parameter ${index + 1} of ${this.count}`);
    const earlier = this.longValues.get(index) ?? NO_VALUE;
    const length = earlier.length + piece.length;
    if (length > this.limitBytes) {
      const message = `A parameter sent as long data is longer than max_allowed_packet, ${this.limitBytes} bytes`;
      throw new QuernError('packetTooLarge', message);
    }
    let { buffer } = earlier;
    if (length > buffer.length) {
      const capacity = Math.min(Math.max(length, 2 * buffer.length), this.limitBytes);
      this.quota.take(capacity - buffer.length);
      buffer = Buffer.allocUnsafeSlow(capacity);
      earlier.buffer.copy(buffer, 0, 0, earlier.length);
    }
    piece.copy(buffer, earlier.length);
    this.longValues.set(index, { buffer, length });
  }
}
