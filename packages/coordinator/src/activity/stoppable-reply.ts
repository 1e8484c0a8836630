import type { Chunk, QuernError } from '@quern/core';
import type { ColumnDefinition, Reply } from '@quern/mysql';

/** A reply whose signal the server can abort too, while the client stays connected. */
export class StoppableReply implements Reply {
  readonly signal: AbortSignal;
  private readonly controller = new AbortController();
  private readonly inner: Reply;

  /** The inner signal must not outlive the statement, since it keeps a listener. */
  constructor(inner: Reply) {
    this.inner = inner;
    this.signal = this.controller.signal;
    const { signal } = inner;
    if (signal.aborted) this.stop(signal.reason);
    else signal.addEventListener('abort', () => this.stop(signal.reason));
  }

  get hasResult(): boolean {
    return this.inner.hasResult;
  }

  stop(reason: QuernError): void {
    this.controller.abort(reason);
  }

  beginResult(columns: readonly ColumnDefinition[]): void {
    this.inner.beginResult(columns);
  }

  sendRows(chunk: Chunk, signal = this.signal): Promise<void> {
    return this.inner.sendRows(chunk, signal);
  }

  requestFile(name: string, signal = this.signal): AsyncIterable<Uint8Array> {
    return this.inner.requestFile(name, signal);
  }
}
