import type { Exchange } from '@quern/engine';
import type { TaskRunner } from '@quern/worker';
import { scannedSegments } from './assignment.ts';
import type { Cluster } from './cluster.ts';

function noPeers(): never {
  throw new Error('A lone worker has no peers');
}

/** A cluster of one worker in this process, to which plans and chunks are handed as they are. */
export function localCluster(runner: TaskRunner): Cluster {
  return {
    workerCount: 1,
    async execute(query, onResult, signal) {
      signal.throwIfAborted();
      let delivered = Promise.resolve();
      const exchange: Exchange = {
        sendTo: noPeers,
        receiveFrom: noPeers,
        sendResult(chunk) {
          delivered = delivered.then(() => onResult(chunk));
          return delivered;
        },
      };
      const ownSegments = scannedSegments(query.fragments).map(({ id }) => id);
      try {
        const report = await runner.run({ ...query, workerIndex: 0, workerCount: 1, ownSegments }, exchange, signal);
        await delivered;
        return [{ ...report, worker: 'local', exchanges: [] }];
      } catch (error) {
        await Promise.allSettled([delivered]);
        throw signal.reason ?? error;
      }
    },
    close: () => Promise.resolve(),
  };
}
