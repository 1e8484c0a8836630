// A worker in a process of its own, which stays in the cluster of whichever coordinator leads, until it is closed.
import { setTimeout } from 'node:timers/promises';
import { type Address, formatAddress } from '@quern/core';
import { isRefusal, listen } from '@quern/rpc';
import type { Logger } from 'pino';
import { Membership } from './membership.ts';
import { StoreWatch } from './store-watch.ts';
import type { TaskRunner } from './task-runner.ts';

export interface WorkerOptions {
  readonly runner: TaskRunner;
  /** Each is HOST:PORT. */
  readonly coordinators: readonly string[];
  readonly listen: Address;
  /** Where other workers reach this one, if not where it listens. */
  readonly advertise?: Partial<Address>;
  readonly token: string;
  readonly logger: Logger;
  /** Makes one small read, and rejects if it fails. */
  reachStore(): Promise<unknown>;
}

export interface RemoteWorker {
  /** Resolves if no coordinator accepts the token, which trying again would not change. */
  readonly refused: Promise<unknown>;
  /** Whether it is in a cluster and takes tasks. */
  readonly isReady: boolean;
  /** Takes no more tasks, and resolves when the queries that it has a part in have ended. */
  drain(): Promise<void>;
  close(): Promise<void>;
}

const CALL_INTERVAL_MS = 250;

export async function startWorker(options: WorkerOptions): Promise<RemoteWorker> {
  const { coordinators, token, logger } = options;
  const refused = Promise.withResolvers<void>();
  const refusers = new Set<string>();
  let membership: Membership | undefined;
  let isStopping = false;
  const server = await listen('Shuffle/Pull', options.listen, token, (peer, connection) =>
    membership ? membership.accept(peer, connection) : connection.hangUp(),
  );
  const address = formatAddress({ host: options.listen.host, port: server.port, ...options.advertise });
  const watch = new StoreWatch(options.reachStore, (failure) => {
    if (failure) logger.warn({ reason: failure.message }, 'cannot reach the store');
    else logger.info('reached the store again');
    membership?.sendHeartbeat();
  });
  const runner = watch.guard(options.runner);
  const lacksStore = (): boolean => watch.isCutOff;
  const isLooking = (): boolean => !isStopping && !membership?.isInTouch;

  /** A silent coordinator may only be paused, so its tasks go on until another one answers. Gives why it failed. */
  async function call(coordinator: string): Promise<Error | undefined> {
    const onJoin = (): void => logger.info({ coordinator, address }, 'joined the cluster');
    const candidate = new Membership({ runner, coordinator, address, token, lacksStore, onJoin });
    const failure = await Promise.race([candidate.welcomed, candidate.ended]);
    if (failure || !isLooking()) {
      await candidate.leave('is not joining');
      return failure ?? undefined;
    }
    const previous = membership;
    membership = candidate;
    await previous?.leave('has moved to another coordinator');
    candidate.join();
    return undefined;
  }

  async function keepCalling(coordinator: string): Promise<void> {
    for (let failure: Error | undefined; !isStopping; await setTimeout(CALL_INTERVAL_MS)) {
      const hadFailed = failure !== undefined;
      failure = isLooking() ? await call(coordinator) : undefined;
      if (failure && isRefusal(failure)) refusers.add(coordinator);
      else refusers.delete(coordinator);
      if (coordinators.every((other) => refusers.has(other))) return refused.resolve();
      if (failure && !hadFailed && isLooking()) {
        logger.warn({ coordinator, reason: failure.message }, 'waiting for the coordinator');
      }
    }
  }

  for (const coordinator of coordinators) void keepCalling(coordinator);
  return {
    refused: refused.promise,
    get isReady() {
      return !isStopping && membership?.isInTouch === true;
    },
    async drain() {
      isStopping = true;
      await membership?.drain();
    },
    async close() {
      isStopping = true;
      watch.close();
      await membership?.leave('is shutting down');
      server.close();
    },
  };
}
