import { FRAME_HEADER_BYTES, MAX_FRAME_BYTES } from './protocol.ts';

/** A result is sent in writes of about this size, so a smaller one takes a single write. */
export const PART_BYTES = 64 * 1024;
const SMALL_BUFFER_BYTES = 16 * 1024;
/** What a buffer for a long reply holds beyond the bytes that made it necessary. */
const SPARE_BYTES = 512 * 1024;
const NO_BUFFER = Buffer.alloc(0);

const MAX_LENGTH_BYTES = 9;

/** `write` gives false once more than enough is queued. */
interface Socket {
  write(bytes: Uint8Array): boolean;
}

/** Where rows go. */
export interface PacketOutput {
  readonly writer: PacketWriter;
  /** Resolves when there is room for more. */
  drained(signal?: AbortSignal): Promise<void>;
}

/** Writes a length-encoded integer, and gives the position after it. */
export function writeLength(target: Buffer, at: number, value: number): number {
  if (value < 0xfb) {
    target[at] = value;
    return at + 1;
  }
  if (value < 2 ** 16) return target.writeUInt16LE(value, target.writeUInt8(0xfc, at));
  if (value < 2 ** 24) return target.writeUIntLE(value, target.writeUInt8(0xfd, at), 3);
  return target.writeBigUInt64LE(BigInt(value), target.writeUInt8(0xfe, at));
}

/**
 * Builds packets one after another in a buffer, so that many go out in one write. The socket may still hold the
 * bytes before `unsentStart`, so a full buffer is replaced, never reused.
 */
export class PacketWriter {
  /** After `reserve`, a caller may write here directly and move `position` on. */
  buffer = NO_BUFFER;
  position = 0;
  private readonly socket: Socket;
  private unsentStart = 0;
  private packetStart = 0;
  private sequence = 0;
  private firstUnsentSequence = 0;

  constructor(socket: Socket) {
    this.socket = socket;
  }

  get unsentBytes(): number {
    return this.position - this.unsentStart;
  }

  /** Numbers the next frame to follow the client's. */
  replyTo(sequence: number): void {
    this.sequence = this.firstUnsentSequence = sequence + 1;
  }

  reserve(byteCount: number): void {
    if (this.position + byteCount <= this.buffer.length) return;
    const unsent = this.buffer.subarray(this.unsentStart, this.position);
    const neededBytes = unsent.length + byteCount;
    const isSmall = Math.max(neededBytes, this.buffer.length) <= SMALL_BUFFER_BYTES;
    this.buffer = Buffer.allocUnsafe(isSmall ? SMALL_BUFFER_BYTES : neededBytes + SPARE_BYTES);
    this.position = unsent.copy(this.buffer);
    this.packetStart -= this.unsentStart;
    this.unsentStart = 0;
  }

  begin(): this {
    this.reserve(FRAME_HEADER_BYTES);
    this.packetStart = this.position;
    this.position += FRAME_HEADER_BYTES;
    return this;
  }

  integer(value: number, byteCount: number): this {
    this.reserve(byteCount);
    this.position = this.buffer.writeUIntLE(value, this.position, byteCount);
    return this;
  }

  length(value: number): this {
    this.reserve(MAX_LENGTH_BYTES);
    this.position = writeLength(this.buffer, this.position, value);
    return this;
  }

  /** As `length`, for all 64 bits. A negative value goes as its two's complement. */
  wideLength(value: bigint): this {
    if (value >= 0n && value <= 0xffff_ffffn) return this.length(Number(value));
    const bits = BigInt.asUintN(64, value);
    return this.integer(0xfe, 1)
      .integer(Number(bits & 0xffff_ffffn), 4)
      .integer(Number(bits >> 32n), 4);
  }

  text(value: string): this {
    this.reserve(3 * value.length);
    this.position += this.buffer.write(value, this.position);
    return this;
  }

  prefixedText(value: string): this {
    return value === '' ? this.length(0) : this.length(Buffer.byteLength(value)).text(value);
  }

  prefixedBytes(value: Buffer): this {
    return this.length(value.length).bytes(value);
  }

  /** Passes on a frame that was built elsewhere, under the next number. */
  frame(payload: Buffer): void {
    this.begin().bytes(payload).writeHeader(this.packetStart, payload.length);
  }

  terminatedText(value: string): this {
    return this.text(value).integer(0, 1);
  }

  end(): void {
    const packetBytes = this.position - this.packetStart - FRAME_HEADER_BYTES;
    if (packetBytes < MAX_FRAME_BYTES) this.writeHeader(this.packetStart, packetBytes);
    else this.splitIntoFrames(packetBytes);
  }

  /** Takes back the packets that have not been sent. */
  discardUnsent(): void {
    this.position = this.unsentStart;
    this.sequence = this.firstUnsentSequence;
  }

  /** Sends what has been built. False means that the socket has more than enough queued. */
  sendPart(): boolean {
    const unsent = this.buffer.subarray(this.unsentStart, this.position);
    this.unsentStart = this.position;
    this.firstUnsentSequence = this.sequence;
    return this.socket.write(unsent);
  }

  /** Sends the end of a reply, after which the connection may sit idle and so keeps no large buffer. */
  send(): boolean {
    const hasRoom = this.sendPart();
    if (this.buffer.length > SMALL_BUFFER_BYTES) {
      this.buffer = NO_BUFFER;
      this.position = this.unsentStart = 0;
    }
    return hasRoom;
  }

  private bytes(value: Buffer): this {
    this.reserve(value.length);
    this.position += value.copy(this.buffer, this.position);
    return this;
  }

  private writeHeader(at: number, frameBytes: number): void {
    this.buffer.writeInt32LE(frameBytes | (this.sequence << 24), at);
    this.sequence = (this.sequence + 1) & 0xff;
  }

  /** Moves the frames apart, last first, to make room for their headers. */
  private splitIntoFrames(packetBytes: number): void {
    const fullFrames = Math.floor(packetBytes / MAX_FRAME_BYTES);
    this.reserve(fullFrames * FRAME_HEADER_BYTES);
    const headerOf = (frame: number): number => this.packetStart + frame * (FRAME_HEADER_BYTES + MAX_FRAME_BYTES);
    const sizeOf = (frame: number): number => Math.min(MAX_FRAME_BYTES, packetBytes - frame * MAX_FRAME_BYTES);
    for (let frame = fullFrames; frame > 0; frame--) {
      const from = this.packetStart + FRAME_HEADER_BYTES + frame * MAX_FRAME_BYTES;
      this.buffer.copyWithin(headerOf(frame) + FRAME_HEADER_BYTES, from, from + sizeOf(frame));
    }
    for (let frame = 0; frame <= fullFrames; frame++) this.writeHeader(headerOf(frame), sizeOf(frame));
    this.position += fullFrames * FRAME_HEADER_BYTES;
  }
}
