import { unlessAborted } from '@quern/core';
import type { Exchange } from '@quern/engine';
import type { TaskRunner } from '@quern/worker';
import { scannedSegments } from './assignment.ts';
import { CANCEL_WAIT_MS, type Cluster, type Leader } from './cluster.ts';

const LOCAL = 'local';

function noPeers(): never {
  throw new Error('A lone worker has no peers');
}

/** A cluster of one worker in this process, to which plans and chunks are handed as they are. */
export function localCluster(runner: TaskRunner): Cluster {
  let leader: Leader | undefined;
  return {
    workerCount: 1,
    isReady: true,
    isSought: false,
    counters: { retries: 0, lostWorkers: 0 },
    nodes() {
      const engine = runner.status();
      return [{ id: LOCAL, address: LOCAL, state: 'active', threads: engine.threads, heartbeatAgeMs: 0, engine }];
    },
    whenReady: () => Promise.resolve(),
    async execute(query, onResult, signal) {
      signal.throwIfAborted();
      let delivered = Promise.resolve();
      const exchange: Exchange = {
        sendTo: noPeers,
        receiveFrom: noPeers,
        sendResult(chunk) {
          delivered = delivered.then(() => (signal.aborted ? undefined : onResult(chunk)));
          return delivered;
        },
      };
      const ownSegments = scannedSegments(query.fragments).map(({ id }) => id);
      let isAbandoned = false;
      const task = runner
        .run({ ...query, workerIndex: 0, workerCount: 1, ownSegments }, exchange, signal)
        .finally(() => isAbandoned && leader?.onStraggler());
      try {
        const report = await unlessAborted(task, signal, CANCEL_WAIT_MS);
        await delivered;
        signal.throwIfAborted();
        return [{ ...report, worker: LOCAL, exchanges: [] }];
      } catch (error) {
        isAbandoned = true;
        await Promise.allSettled([delivered]);
        throw signal.reason ?? error;
      }
    },
    lead(taker) {
      leader = taker;
    },
    standBy() {
      leader = undefined;
    },
    close: () => Promise.resolve(),
  };
}
