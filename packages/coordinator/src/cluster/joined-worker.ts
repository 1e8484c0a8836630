// The coordinator's end of one worker's link.
import { deserialize } from 'node:v8';
import type { EngineStatus } from '@quern/core';
import { type Heartbeat, Link, type LinkListener, type Member } from '@quern/rpc';

export class JoinedWorker implements Member {
  readonly id: string;
  readonly address: string;
  readonly link: Link;
  isDraining = false;
  lacksStore = false;
  unreachable: readonly string[] = [];
  private heartbeatMs = 0;
  private status: Uint8Array = new Uint8Array();

  constructor({ id, address }: Member, listener: LinkListener) {
    this.id = id;
    this.address = address;
    this.link = new Link(listener);
  }

  get heartbeatAgeMs(): number {
    return performance.now() - this.heartbeatMs;
  }

  get engine(): EngineStatus {
    return deserialize(this.status);
  }

  /** Returns whether the heartbeat changes what the worker can do. */
  takeHeartbeat({ status, draining, unreachable, lacksStore }: Heartbeat): boolean {
    const hasChanged =
      draining !== this.isDraining || lacksStore !== this.lacksStore || unreachable.join() !== this.unreachable.join();
    this.heartbeatMs = performance.now();
    this.status = status;
    this.isDraining = draining;
    this.lacksStore = lacksStore;
    this.unreachable = unreachable;
    return hasChanged;
  }
}
