import type { Socket } from 'node:net';
import { QuernError } from '@quern/core';
import { FRAME_HEADER_BYTES, MAX_FRAME_BYTES } from './protocol.ts';
import type { ReceivingRoom } from './receiving-room.ts';

/**
 * What a connection may hold without asking for room. The socket is read even while no packet is wanted, since only a
 * read shows that the client has gone.
 */
const OWN_BYTES = 128 * 1024;
/** Others may be waiting for the room that a long packet holds, so its client can't choose to pause for longer. */
const MAX_HOLDING_STALL_MS = 30_000;
/** Pieces of a few bytes would take far more memory than their length tells. */
const MAX_PIECES = 64;

export const connectionLost = (): QuernError =>
  new QuernError('interrupted', 'The connection to the client was closed');

const stalled = (): QuernError =>
  new QuernError('readTimeout', 'Got timeout reading communication packets. See net_read_timeout');

const inactive = (): QuernError =>
  new QuernError('idleTimeout', 'The client was disconnected by the server because of inactivity. See wait_timeout');

/** Joins a socket's bytes into packets. */
export class PacketReader {
  /** That of the last frame read. */
  sequence = -1;
  bufferedBytes = 0;
  private readonly socket: Socket;
  private readonly room: ReceivingRoom;
  private pieces: Buffer[] = [];
  private waiter?: { readonly byteCount: number; readonly wake: () => void };

  constructor(socket: Socket, room: ReceivingRoom) {
    this.socket = socket;
    this.room = room;
    socket.on('data', this.receive);
    socket.on('close', () => this.waiter?.wake());
  }

  /** `stallMs` is the time for each `OWN_BYTES`, so a trickle counts as a stall. `idleMs` is for the packet to begin. */
  async read(limitBytes: number, stallMs: number, idleMs?: number): Promise<Buffer> {
    if (this.bufferedBytes < FRAME_HEADER_BYTES) {
      await this.fill(FRAME_HEADER_BYTES, idleMs ?? stallMs, idleMs === undefined ? stalled : inactive);
    }
    const frameBytes = this.takeHeader(0, limitBytes);
    if (frameBytes > OWN_BYTES) return this.readLong(frameBytes, limitBytes, stallMs);
    if (this.bufferedBytes < frameBytes) await this.fill(frameBytes, stallMs);
    return this.take(frameBytes);
  }

  /** Leaves the socket paused, with the bytes that no packet has taken back in it. */
  detach(): void {
    this.socket.off('data', this.receive).pause();
    if (this.bufferedBytes > 0) this.socket.unshift(this.take(this.bufferedBytes));
  }

  private async readLong(firstFrameBytes: number, limitBytes: number, stallMs: number): Promise<Buffer> {
    // Room is taken once, for the most that can follow: readers that each held a part could wait for each other.
    const mostBytes = firstFrameBytes < MAX_FRAME_BYTES ? firstFrameBytes : limitBytes;
    using _room = await this.room.reserve(mostBytes, stallMs);
    const stepMs = Math.min(stallMs, MAX_HOLDING_STALL_MS);
    const packet = Buffer.allocUnsafe(mostBytes);
    let length = 0;
    for (let frameBytes = firstFrameBytes; ; frameBytes = this.takeHeader(length, limitBytes)) {
      for (const end = length + frameBytes; length < end; ) {
        const stepBytes = Math.min(end - length, OWN_BYTES);
        if (this.bufferedBytes < stepBytes) await this.fill(stepBytes, stepMs);
        length += this.take(stepBytes).copy(packet, length);
      }
      if (frameBytes < MAX_FRAME_BYTES) return packet.subarray(0, length);
      if (this.bufferedBytes < FRAME_HEADER_BYTES) await this.fill(FRAME_HEADER_BYTES, stepMs);
    }
  }

  /** Gives the frame's length. */
  private takeHeader(earlierBytes: number, limitBytes: number): number {
    const header = this.take(FRAME_HEADER_BYTES);
    const frameBytes = header.readUIntLE(0, 3);
    this.sequence = header[3];
    if (earlierBytes + frameBytes <= limitBytes) return frameBytes;
    throw new QuernError('packetTooLarge', `Got a packet bigger than the limit of ${limitBytes} bytes`);
  }

  private readonly receive = (piece: Buffer): void => {
    if (this.pieces.push(piece) > MAX_PIECES) this.pieces = [Buffer.concat(this.pieces)];
    this.bufferedBytes += piece.length;
    if (this.waiter === undefined) {
      if (this.bufferedBytes > OWN_BYTES) this.socket.pause();
    } else if (this.bufferedBytes >= this.waiter.byteCount) {
      this.waiter.wake();
    }
  };

  private async fill(byteCount: number, timeoutMs: number, late = stalled): Promise<void> {
    if (!this.socket.destroyed) {
      this.socket.resume();
      const { promise, resolve: wake } = Promise.withResolvers<void>();
      this.waiter = { byteCount, wake };
      const timer = setTimeout(wake, timeoutMs);
      await promise;
      clearTimeout(timer);
      this.waiter = undefined;
    }
    if (this.bufferedBytes < byteCount) throw this.socket.destroyed ? connectionLost() : late();
  }

  private take(byteCount: number): Buffer {
    if (byteCount === 0) return Buffer.alloc(0);
    if (this.pieces[0].length < byteCount) this.pieces = [Buffer.concat(this.pieces)];
    const first = this.pieces[0];
    if (first.length === byteCount) this.pieces.shift();
    else this.pieces[0] = first.subarray(byteCount);
    this.bufferedBytes -= byteCount;
    return first.subarray(0, byteCount);
  }
}
