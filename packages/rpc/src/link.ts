// One end of a long-lived stream between two nodes.
import type { EventEmitter } from 'node:events';
import type { Envelope, Envelope__Output } from './generated/quern/Envelope.ts';
import type { Frame, Frame__Output } from './generated/quern/Frame.ts';

export type ReceivedFrame = Frame__Output;

export interface Connection {
  readonly stream: EventEmitter & { write(envelope: Envelope): void };
  hangUp(): void;
}

export interface LinkListener {
  /** Throwing closes the link. */
  onFrame(frame: ReceivedFrame): void;
  /** Called once, whichever end closed the link. */
  onClose(reason: Error): void;
}

/** An envelope with this many bytes of chunks gains nothing by waiting for more. */
const FULL_ENVELOPE_BYTES = 256 * 1024;

export const HEARTBEAT_MS = 500;

export class Link {
  /** How long nothing has arrived, as `tick` counts it. */
  silentMs = 0;
  private readonly listener: LinkListener;
  private connection?: Connection;
  private queued: Frame[] = [];
  private queuedBytes = 0;
  private closed = false;

  constructor(listener: LinkListener) {
    this.listener = listener;
  }

  get isAttached(): boolean {
    return this.connection !== undefined;
  }

  /** Frames that were sent before this have waited for it. */
  attach(connection: Connection): void {
    this.connection = connection;
    const onEnd = (): void => this.close(new Error('the connection was closed'));
    connection.stream
      .on('data', (envelope: Envelope__Output) => this.receive(envelope))
      .on('error', (error) => this.close(error))
      // gRPC ends a failed stream just before it gives the reason.
      .on('end', () => setImmediate(onEnd))
      .on('cancelled', onEnd);
    this.flush();
  }

  /** Does nothing once the link is closed. */
  send(frame: Frame): void {
    if (this.closed) return;
    this.queued.push(frame);
    this.queuedBytes += frame.chunk?.body?.length ?? 0;
    if (this.queuedBytes >= FULL_ENVELOPE_BYTES) this.flush();
    else if (this.queued.length === 1) setImmediate(() => this.flush());
  }

  /**
   * To be called every HEARTBEAT_MS. Silence is counted in calls, not by the clock, so that a process which was itself
   * paused or starved reads what has arrived before it blames the other end.
   */
  tick(maxSilentMs: number): void {
    this.silentMs += HEARTBEAT_MS;
    if (this.silentMs > maxSilentMs) this.close(new Error(`it was silent for ${maxSilentMs / 1000} seconds`));
  }

  /** Forgets a failed query's chunks, which would otherwise pile up for a node that never connects. */
  discard(query: number): void {
    this.queued = this.queued.filter((frame) => frame.query !== query || frame.gap);
  }

  close(reason: Error): void {
    if (this.closed) return;
    this.closed = true;
    this.queued = [];
    this.connection?.hangUp();
    this.listener.onClose(reason);
  }

  private flush(): void {
    if (!this.connection || this.queued.length === 0) return;
    const frames = this.queued;
    this.queued = [];
    this.queuedBytes = 0;
    this.connection.stream.write({ frames });
  }

  private receive({ frames }: Envelope__Output): void {
    this.silentMs = 0;
    try {
      for (const frame of frames) if (!this.closed) this.listener.onFrame(frame);
    } catch (error) {
      this.close(error instanceof Error ? error : new Error(String(error)));
    }
  }
}
