// A job on an engine thread, as the main thread sees it.
import { type Chunk, QuernError } from '@quern/core';
import {
  type FromThread,
  type JobOrder,
  type JobResult,
  STOP,
  STOP_FLAG,
  type ToThread,
  transferablesOf,
  WINDOW_CHUNKS,
  type Work,
} from './messages.ts';

type Post = (message: ToThread, transfer?: ArrayBuffer[]) => void;
/** Resolves when there is room for more, and never rejects. */
export type OnOutput = (chunk: Chunk, worker: number) => Promise<unknown>;

interface InputStream {
  credits: number;
  readonly waiting: (() => void)[];
}

export class JobHandle {
  readonly id: number;
  readonly queryId: string;
  readonly work: Work;
  /** Settles when the thread is done with the job. */
  readonly ended: Promise<JobResult>;
  private readonly outcome = Promise.withResolvers<JobResult>();
  private readonly control: Int32Array;
  private readonly post: Post;
  private readonly onOutput: OnOutput;
  private readonly outputs = new Set<Promise<unknown>>();
  private readonly streams = new Map<number, InputStream>();
  private running = true;
  private holdsMemory = false;

  constructor(id: number, order: JobOrder, post: Post, onOutput: OnOutput) {
    this.id = id;
    this.queryId = order.task.queryId;
    this.work = order.work;
    this.ended = this.outcome.promise;
    this.control = order.control;
    this.post = post;
    this.onOutput = onOutput;
    post({ kind: 'start', job: id, order });
  }

  /** How many more chunks it can take at once. */
  get room(): number {
    return this.running ? this.streamAt(0).credits : Number.NEGATIVE_INFINITY;
  }

  /** Waits until the job has ended and its output has been taken. */
  async finished(): Promise<JobResult> {
    const result = await this.ended;
    await Promise.all(this.outputs);
    return result;
  }

  /** Resolves when there is room for more: with false once the job wants no more. */
  async deliver(chunk: Chunk, stream = 0): Promise<boolean> {
    if (!this.running) return false;
    this.post({ kind: 'input', job: this.id, stream, chunk }, transferablesOf(chunk));
    const input = this.streamAt(stream);
    if (--input.credits < 0) await new Promise<void>((resolve) => input.waiting.push(resolve));
    return this.running;
  }

  endInput(stream = 0): void {
    if (this.running) this.post({ kind: 'input', job: this.id, stream });
  }

  /** Stops it after its current batch, and with it the other threads that share its work. */
  stop(reason = STOP.enough): void {
    if (!this.running) return;
    Atomics.or(this.control, STOP_FLAG, reason);
    this.post({ kind: 'credit', job: this.id });
  }

  /** Call it once no running job reads what it holds. */
  release(): void {
    if (this.holdsMemory) this.post({ kind: 'release', job: this.id });
    this.holdsMemory = false;
  }

  onMessage(message: Exclude<FromThread, { kind: 'ready' | 'trapped' }>): void {
    switch (message.kind) {
      case 'output':
        this.takeOutput(message.chunk, message.worker);
        break;
      case 'credit':
        this.streamAt(message.stream).credits++;
        this.streamAt(message.stream).waiting.shift()?.();
        break;
      case 'done':
        this.holdsMemory = message.result.held !== undefined;
        this.end();
        this.outcome.resolve(message.result);
        break;
      case 'failed':
        this.fail(new QuernError(message.error.kind, message.error.message, { cause: message.cause }));
    }
  }

  fail(error: QuernError): void {
    this.end();
    this.outcome.reject(error);
  }

  private takeOutput(chunk: Chunk, worker: number): void {
    const taken = this.onOutput(chunk, worker).then(() => {
      this.outputs.delete(taken);
      if (this.running) this.post({ kind: 'credit', job: this.id });
    });
    this.outputs.add(taken);
  }

  private end(): void {
    this.running = false;
    for (const { waiting } of this.streams.values()) for (const wake of waiting.splice(0)) wake();
  }

  private streamAt(index: number): InputStream {
    const stream = this.streams.get(index) ?? { credits: WINDOW_CHUNKS, waiting: [] };
    this.streams.set(index, stream);
    return stream;
  }
}
