import type { Chunk, QuernError } from '@quern/core';
import type { Client, Reply } from '@quern/mysql';
import type { Statement } from '@quern/sql';
import { StoppableReply } from './stoppable-reply.ts';
import type { Usage } from './usage.ts';

export const MAX_TEXT_BYTES = 4096;
const MAX_MESSAGE_LENGTH = 512;

export type StatementOutcome = 'finished' | 'failed' | 'cancelled' | 'timed out';

/** What is kept of a statement, while it runs and for a while after. */
export interface StatementRecord {
  readonly queryId: string;
  readonly client: Pick<Client, 'connectionId' | 'user' | 'host'>;
  readonly database: string | undefined;
  /** Its start, as it was sent. It may hold a password. */
  readonly text: string;
  readonly startedAtMs: number;
  /** By `performance.now()`, which never jumps. */
  readonly startMs: number;
  readonly usage: Usage;
  /** Absent where it could not be parsed. */
  kind?: Statement['kind'];
  ending?: Ending;
}

export interface Ending {
  readonly outcome: StatementOutcome;
  readonly elapsedMs: number;
  readonly errorCode?: number;
  readonly errorMessage?: string;
}

export function endingOf(elapsedMs: number, failure: QuernError | undefined, signal: AbortSignal): Ending {
  if (!failure) return { outcome: 'finished', elapsedMs };
  const outcome = failure.kind === 'queryTimeout' ? 'timed out' : signal.aborted ? 'cancelled' : 'failed';
  // A slice of a string would keep the whole of it.
  const errorMessage = Buffer.from(failure.message.slice(0, MAX_MESSAGE_LENGTH)).toString();
  return { outcome, elapsedMs, errorCode: failure.code, errorMessage };
}

/** The reply to a client's statement, which notes what passes through it. */
export class WatchedReply extends StoppableReply {
  private readonly usage: () => Usage;

  constructor(inner: Reply, usage: () => Usage) {
    super(inner);
    this.usage = usage;
  }

  override sendRows(chunk: Chunk, signal?: AbortSignal): Promise<void> {
    this.usage().rows += chunk.rowCount;
    return this.usage().during('waiting for the client', super.sendRows(chunk, signal));
  }

  override async *requestFile(name: string, signal?: AbortSignal): AsyncIterable<Uint8Array> {
    this.usage().wait = 'waiting for the client';
    try {
      yield* super.requestFile(name, signal);
    } finally {
      this.usage().wait = undefined;
    }
  }
}
