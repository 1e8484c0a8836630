import { QuernError } from '@quern/core';

interface Request {
  readonly byteCount: number;
  grant(): void;
}

/** The memory that all connections share for long packets on their way in. It is given out in order of asking. */
export class ReceivingRoom {
  private freeBytes: number;
  private readonly requests = new Set<Request>();

  constructor(byteCount: number) {
    this.freeBytes = byteCount;
  }

  reserve(byteCount: number, timeoutMs: number): Promise<Disposable> {
    return new Promise((resolve, reject) => {
      const release = (): void => {
        this.freeBytes += byteCount;
        this.grantRequests();
      };
      const grant = (): void => {
        clearTimeout(timer);
        resolve({ [Symbol.dispose]: release });
      };
      const request = { byteCount, grant };
      const timer = setTimeout(() => {
        this.requests.delete(request);
        this.grantRequests();
        const reason = "other clients' long packets took all the room for longer than net_read_timeout";
        reject(new QuernError('readTimeout', `Got timeout reading communication packets: ${reason}`));
      }, timeoutMs);
      this.requests.add(request);
      this.grantRequests();
    });
  }

  private grantRequests(): void {
    for (const request of this.requests) {
      if (request.byteCount > this.freeBytes) return;
      this.freeBytes -= request.byteCount;
      this.requests.delete(request);
      request.grant();
    }
  }
}
