import type { Socket } from 'node:net';
import type { QuernError } from '@quern/core';
import type { Outcome } from './handler.ts';
import { connectionLost, PacketReader } from './packet-reader.ts';
import { PacketWriter } from './packet-writer.ts';
import { MARKER, STATUS_AUTOCOMMIT, STATUS_IN_TRANSACTION } from './protocol.ts';

/** The size of the buffer in which C clients keep an error's message, less its terminator. */
const MAX_MESSAGE_BYTES = 511;

export interface SessionStatus {
  readonly autocommit: boolean;
  readonly isInTransaction: boolean;
  readonly warningCount: number;
}

const flagsOf = (status: SessionStatus): number =>
  (status.autocommit ? STATUS_AUTOCOMMIT : 0) | (status.isInTransaction ? STATUS_IN_TRANSACTION : 0);
const warningsOf = (status: SessionStatus): number => Math.min(status.warningCount, 0xffff);

/** Both directions of one socket, and the packets that can end any exchange. */
export class Channel {
  readonly writer: PacketWriter;
  private readonly reader: PacketReader;
  private readonly socket: Socket;
  /** Set once a read has failed, after which the start of the next packet is unknown. */
  broken = false;

  constructor(socket: Socket) {
    this.socket = socket;
    this.reader = new PacketReader(socket);
    this.writer = new PacketWriter(socket);
  }

  async read(limitBytes: number): Promise<Buffer> {
    try {
      return await this.reader.read(limitBytes);
    } catch (error) {
      this.broken = true;
      throw error;
    } finally {
      this.writer.replyTo(this.reader.sequence);
    }
  }

  /** Waits until the client has taken what is queued for it. */
  async drained(): Promise<void> {
    const { socket } = this;
    if (socket.writable) {
      await new Promise<void>((resolve) => {
        const wake = () => {
          socket.off('drain', wake).off('close', wake);
          resolve();
        };
        socket.on('drain', wake).on('close', wake);
      });
    }
    if (!socket.writable) throw connectionLost();
  }

  writeOk(
    status: SessionStatus,
    { affectedRows = 0, lastInsertId = 0n, info }: Outcome = {},
    marker = MARKER.ok,
  ): void {
    this.writer.begin().integer(marker, 1).length(affectedRows).wideLength(lastInsertId);
    this.writer.integer(flagsOf(status), 2).integer(warningsOf(status), 2);
    if (info !== undefined) this.writer.prefixedText(info);
    this.writer.end();
  }

  writeEof(status: SessionStatus): void {
    this.writer.begin().integer(MARKER.eof, 1).integer(warningsOf(status), 2).integer(flagsOf(status), 2).end();
  }

  /** Replaces whatever has not been sent, so a statement that fails early gives an error and no result at all. */
  writeError({ code, sqlState, message }: QuernError): void {
    const { read } = new TextEncoder().encodeInto(message, new Uint8Array(MAX_MESSAGE_BYTES));
    this.writer.discardUnsent();
    this.writer
      .begin()
      .integer(MARKER.error, 1)
      .integer(code, 2)
      .text(`#${sqlState}${message.slice(0, read)}`)
      .end();
  }

  /** Sends a last error and gives the client time to read it. */
  hangUp(error: QuernError, timeoutMs: number): void {
    if (!this.socket.writable) return;
    this.writeError(error);
    this.writer.send();
    this.reader.ignoreRest();
    const timer = setTimeout(() => this.socket.destroy(), timeoutMs);
    this.socket.once('close', () => clearTimeout(timer)).end();
  }
}
