import { type Chunk, notSupported, QuernError, type SqlType, unlessAborted } from '@quern/core';
import type { Channel, SessionStatus } from './channel.ts';
import { writeColumnDefinition } from './column-definition.ts';
import type { ColumnDefinition, Outcome, Reply } from './handler.ts';
import { CAPABILITY, MARKER } from './protocol.ts';
import { TextRows } from './text-rows.ts';

/** A result is sent in writes of about this size, so a smaller one takes a single write. */
const PART_BYTES = 64 * 1024;

export interface Peer {
  readonly channel: Channel;
  readonly capabilities: number;
  readonly packetLimitBytes: number;
  readonly session: SessionStatus;
}

/** The answer to one COM_QUERY. */
export class QueryReply implements Reply {
  readonly signal: AbortSignal;
  isUploading = false;
  private readonly peer: Peer;
  private types: readonly SqlType[] = [];
  /** A read outlives a statement that is stopped while it waits. One that has failed is never made again. */
  private pendingPiece?: Promise<Buffer>;
  /** Drivers take whatever follows their file for an OK or an error. */
  private hasAskedForFile = false;

  constructor(peer: Peer, signal: AbortSignal) {
    this.peer = peer;
    this.signal = signal;
  }

  get hasResult(): boolean {
    return this.types.length > 0;
  }

  beginResult(columns: readonly ColumnDefinition[]): void {
    if (this.hasAskedForFile) {
      throw notSupported('a LOCAL file in a statement that returns rows. Use CREATE TEMPORARY TABLE ... AS SELECT');
    }
    const { channel, capabilities, session } = this.peer;
    this.types = columns.map((column) => column.type);
    channel.writer.begin().length(columns.length).end();
    for (const column of columns) writeColumnDefinition(channel.writer, column);
    if (!(capabilities & CAPABILITY.deprecateEof)) channel.writeEof(session);
  }

  async sendRows(chunk: Chunk, signal?: AbortSignal): Promise<void> {
    const { channel } = this.peer;
    const { writer } = channel;
    const rows = new TextRows(chunk, this.types);
    for (let row = 0; row < chunk.rowCount; row++) {
      rows.write(writer, row);
      if (writer.unsentBytes >= PART_BYTES && !writer.sendPart()) await channel.drained(signal);
    }
  }

  async *requestFile(name: string, signal?: AbortSignal): AsyncIterable<Uint8Array> {
    const { channel, capabilities } = this.peer;
    if (!(capabilities & CAPABILITY.localFiles)) {
      throw new QuernError('localInfileDisabled', 'Loading local data is disabled: enable local-infile in the client');
    }
    if (this.hasAskedForFile) throw notSupported('two LOCAL files in one statement');
    this.hasAskedForFile = true;
    channel.writer.begin().integer(MARKER.localFile, 1).text(name).end();
    channel.writer.send();
    this.isUploading = true;
    while (this.isUploading) {
      const piece = await this.nextPiece(signal);
      if (piece.length > 0) yield piece;
    }
  }

  /** The client reads nothing until it has sent the whole file, even where the statement has failed. */
  async skipUpload(): Promise<void> {
    while (this.isUploading) await this.nextPiece();
  }

  finish(outcome: Outcome): void {
    const { channel, capabilities, session } = this.peer;
    if (!this.hasResult) channel.writeOk(session, outcome);
    else if (capabilities & CAPABILITY.deprecateEof) channel.writeOk(session, {}, MARKER.eof);
    else channel.writeEof(session);
  }

  private async nextPiece(signal?: AbortSignal): Promise<Buffer> {
    const { channel, packetLimitBytes } = this.peer;
    this.pendingPiece ??= channel.read(packetLimitBytes);
    const piece = await unlessAborted(this.pendingPiece, signal);
    this.pendingPiece = undefined;
    this.isUploading = piece.length > 0;
    return piece;
  }
}
