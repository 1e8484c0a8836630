import type { IncomingMessage } from 'node:http';
import { QuernError } from '@quern/core';
import { clientGone, HttpError } from './errors.ts';

const MAX_BYTES = 16 * 1024 * 1024;
const MAX_BYTES_IN_ALL = 16 * MAX_BYTES;
const ARRIVAL_MS = 30_000;

function checkSize(bytes: number): void {
  if (bytes <= MAX_BYTES) return;
  throw new HttpError(413, 'packetTooLarge', `A statement can have ${MAX_BYTES} bytes. Send files to POST /load`);
}

/** Receives the text of statements, within a bound on each and one on all that are arriving. */
export class StatementBodies {
  private arrivingBytes = 0;

  async receive(request: IncomingMessage): Promise<Buffer> {
    checkSize(Number(request.headers['content-length'] ?? 0));
    using _timer = setTimeout(() => request.destroy(), ARRIVAL_MS);
    const pieces: Buffer[] = [];
    let bytes = 0;
    try {
      for await (const piece of request.iterator({ destroyOnReturn: false })) {
        pieces.push(piece);
        bytes += piece.length;
        this.arrivingBytes += piece.length;
        checkSize(bytes);
        if (this.arrivingBytes > MAX_BYTES_IN_ALL) {
          throw new QuernError('outOfMemory', 'Too many large statements are arriving at once. Try again');
        }
      }
      return Buffer.concat(pieces);
    } catch (error) {
      request.resume();
      throw error instanceof QuernError ? error : clientGone();
    } finally {
      this.arrivingBytes -= bytes;
    }
  }
}
