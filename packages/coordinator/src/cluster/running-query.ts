// The coordinator's view of one query while remote workers run it.
import { deserialize } from 'node:v8';
import { type Chunk, QuernError, type WorkerReport } from '@quern/core';
import { ChunkReceiver, type Link, type ReceivedFrame, rawBytesOf } from '@quern/rpc';
import { CANCEL_WAIT_MS } from './cluster.ts';

/**
 * A query can't run again once its client has rows. So its first rows are held back until it has ended, or has more
 * than this. Releasing fewer would gain little, as they would only wait in the connection's buffer.
 */
const HELD_BYTES = 256 * 1024;

export class RunningQuery {
  readonly workers: readonly Link[];
  private readonly query: number;
  private readonly unfinished: Set<Link>;
  private readonly allFinished = Promise.withResolvers<void>();
  private readonly released = Promise.withResolvers<void>();
  private readonly reports: WorkerReport[] = [];
  private readonly results: ReadonlyMap<Link, ChunkReceiver>;
  private readonly holdsRows: boolean;
  private receivedBytes = 0;
  private failure?: Error;

  constructor(query: number, resultFragment: number, workers: readonly Link[], holdsRows = false) {
    this.query = query;
    this.workers = workers;
    this.holdsRows = holdsRows;
    this.unfinished = new Set(workers);
    this.results = new Map(workers.map((link) => [link, new ChunkReceiver(link, { query, fragment: resultFragment })]));
    if (!holdsRows) this.released.resolve();
  }

  /** Whether rows have gone to a receiver that cannot give them back. */
  get isPastRetrying(): boolean {
    return this.holdsRows && this.receivedBytes > HELD_BYTES;
  }

  async collect(onResult: (chunk: Chunk) => Promise<void>, signal: AbortSignal): Promise<WorkerReport[]> {
    let delivered = Promise.resolve();
    const drain = async (chunks: ChunkReceiver): Promise<void> => {
      try {
        for await (const chunk of chunks) {
          delivered = delivered.then(() => onResult(chunk));
          await delivered;
        }
      } catch (error) {
        this.fail(QuernError.from(error));
      }
    };
    let timer: NodeJS.Timeout | undefined;
    const onAbort = (): void => {
      this.fail(signal.reason);
      timer = setTimeout(this.allFinished.resolve, CANCEL_WAIT_MS);
    };
    signal.addEventListener('abort', onAbort);
    await this.released.promise;
    await Promise.all(this.results.values().map(drain));
    await this.allFinished.promise;
    signal.removeEventListener('abort', onAbort);
    clearTimeout(timer);
    if (this.failure) throw signal.reason ?? this.failure;
    return this.reports;
  }

  onFrame(worker: Link, { chunk, report, failure }: ReceivedFrame): void {
    if (chunk) {
      this.results.get(worker)?.push(chunk);
      this.receivedBytes += rawBytesOf(chunk);
      if (this.receivedBytes > HELD_BYTES) this.released.resolve();
    } else if (failure?.length) {
      this.onFailure(worker, QuernError.fromReport(deserialize(failure)));
    } else if (report?.length) {
      this.reports[this.workers.indexOf(worker)] = deserialize(report);
      this.finish(worker);
    }
  }

  /** The worker has stopped, or is gone. That is harmless if it has no part in the query or has done its part. */
  onFailure(worker: Link, error: QuernError): void {
    if (!this.unfinished.has(worker)) return;
    this.fail(error);
    this.finish(worker);
  }

  /** The first error is the query's, and cancels the rest. */
  fail(error: Error): void {
    if (this.failure) return;
    this.failure = error;
    for (const chunks of this.results.values()) chunks.fail(error);
    for (const worker of this.unfinished) worker.send({ query: this.query, cancel: true });
    this.released.resolve();
  }

  private finish(worker: Link): void {
    this.unfinished.delete(worker);
    if (this.unfinished.size > 0) return;
    for (const chunks of this.results.values()) chunks.end();
    this.released.resolve();
    this.allFinished.resolve();
  }
}
