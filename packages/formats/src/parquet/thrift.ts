// Thrift's compact protocol, in which Parquet writes its footer and page headers.

export const TYPE = { true: 1, false: 2, i8: 3, i16: 4, i32: 5, i64: 6, double: 7, binary: 8, list: 9, struct: 12 };
const MAX_DEPTH = 32;
/** In the four bits that hold a list's size, it says that the size follows. */
export const LONG_LIST = 15;

type Member = number | boolean | Buffer | Struct | Member[];

/** The bytes ended inside a value. */
export class TruncatedError extends Error {}

/** Members by field id. A getter that finds no member of its type gives nothing. */
export class Struct {
  readonly members: Member[] = [];

  optionalInteger(id: number): number | undefined {
    const member = this.members[id];
    return typeof member === 'number' ? member : undefined;
  }

  /** A required member that cannot be negative. */
  count(id: number): number {
    const value = this.optionalInteger(id);
    if (value === undefined || value < 0 || !Number.isSafeInteger(value)) throw new Error('invalid metadata');
    return value;
  }

  flag(id: number): boolean {
    return this.members[id] === true;
  }

  bytes(id: number): Buffer | undefined {
    const member = this.members[id];
    return member instanceof Buffer ? member : undefined;
  }

  text(id: number): string | undefined {
    return this.bytes(id)?.toString();
  }

  struct(id: number): Struct | undefined {
    const member = this.members[id];
    return member instanceof Struct ? member : undefined;
  }

  structs(id: number): Struct[] {
    const member = this.members[id];
    return Array.isArray(member) ? member.filter((element) => element instanceof Struct) : [];
  }
}

export class ThriftReader {
  position = 0;
  private readonly bytes: Buffer;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  struct(depth = 0): Struct {
    const struct = new Struct();
    for (let id = 0, header = this.byte(); header !== 0; header = this.byte()) {
      id = header >> 4 ? id + (header >> 4) : this.integer();
      const type = header & 15;
      // A boolean member's value is its type.
      struct.members[id] = type === TYPE.true || type === TYPE.false ? type === TYPE.true : this.value(type, depth + 1);
    }
    return struct;
  }

  private value(type: number, depth: number): Member {
    if (depth > MAX_DEPTH) throw new Error('metadata is nested too deeply');
    switch (type) {
      case TYPE.true:
      case TYPE.false:
        return this.byte() === TYPE.true;
      case TYPE.i8:
        return this.byte();
      case TYPE.i16:
      case TYPE.i32:
      case TYPE.i64:
        return this.integer();
      case TYPE.double:
        return this.take(8).readDoubleLE();
      case TYPE.binary:
        return this.take(this.varint());
      case TYPE.list:
        return this.list(depth);
      case TYPE.struct:
        return this.struct(depth);
      default:
        throw new Error('invalid metadata');
    }
  }

  private list(depth: number): Member[] {
    const header = this.byte();
    const size = header >> 4 === LONG_LIST ? this.varint() : header >> 4;
    const elements = [];
    while (elements.length < size) elements.push(this.value(header & 15, depth + 1));
    return elements;
  }

  private byte(): number {
    if (this.position >= this.bytes.length) throw new TruncatedError('metadata ends early');
    return this.bytes[this.position++];
  }

  private take(length: number): Buffer {
    if (length > this.bytes.length - this.position) throw new TruncatedError('metadata ends early');
    this.position += length;
    return this.bytes.subarray(this.position - length, this.position);
  }

  private varint(): number {
    for (let value = 0, weight = 1; weight < 2 ** 64; weight *= 128) {
      const byte = this.byte();
      value += (byte & 127) * weight;
      if (byte < 128) return value;
    }
    throw new Error('invalid metadata');
  }

  private integer(): number {
    const zigzag = this.varint();
    return zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2;
  }
}
