// What can happen to a node. Each fault strikes at once, and leaves a whole cluster behind.
import { setTimeout } from 'node:timers/promises';
import { expect } from 'vitest';
import type { Choices } from '../../random/choices.ts';
import type { Node, Nodes, Seat } from './nodes.ts';
import type { Victim, Workload } from './workload.ts';

export interface Scene {
  readonly nodes: Nodes;
  readonly workload: Workload;
  readonly choices: Choices;
  /** Any one. */
  readonly worker: Node;
  /** The one in charge. */
  readonly coordinator: Node;
  readonly seat: Seat;
  /** Waits until the other coordinator commits. */
  takeover(): Promise<void>;
  /** Asks this coordinator for something that needs no worker, and expects an error. */
  refusedRead(): Promise<void>;
  /** Waits until this coordinator has dropped a client that was idle. */
  abdication(): Promise<void>;
}

export interface Fault {
  readonly name: string;
  readonly victim?: Victim;
  strike(scene: Scene): Promise<unknown>;
}

async function frozen({ process }: Node, meanwhile: () => Promise<unknown>): Promise<void> {
  void process.stop('SIGSTOP');
  await meanwhile();
  void process.stop('SIGCONT');
}

/** On a slow machine the standby may get there first, and the new one then stands by. */
async function restart(nodes: Nodes, seat: Seat): Promise<void> {
  const { process } = await nodes.startCoordinator(seat);
  await process.waitFor(/Quern is ready|Standing by/);
}

export const killWorker: Fault = {
  name: 'kill a worker',
  victim: 'worker',
  async strike({ nodes, worker }) {
    await nodes.stop(worker, 'SIGKILL');
    await nodes.replaceWorkers();
  },
};

export const freezeWorker: Fault = {
  name: 'freeze a worker until the others have done its work',
  victim: 'worker',
  strike: ({ worker, workload }) => frozen(worker, () => workload.progress()),
};

export const KILLS_AND_FREEZES: readonly Fault[] = [
  killWorker,
  killWorker,
  killWorker,
  freezeWorker,
  {
    name: 'kill every worker',
    victim: 'worker',
    async strike({ nodes }) {
      await Promise.all([...nodes.workers].map((worker) => nodes.stop(worker, 'SIGKILL')));
      await nodes.replaceWorkers();
    },
  },
  {
    name: 'freeze a worker for about as long as is tolerated',
    victim: 'worker',
    strike: ({ worker, choices }) => frozen(worker, () => setTimeout(choices.integer(200, 3500))),
  },
  {
    name: 'kill a worker while another is frozen',
    victim: 'worker',
    async strike({ nodes, worker, choices }) {
      await frozen(worker, async () => {
        await nodes.stop(choices.pick(nodes.workers.filter((other) => other !== worker)), 'SIGKILL');
        await nodes.replaceWorkers();
      });
    },
  },
  {
    name: 'kill the coordinator and start it again',
    victim: 'coordinator',
    async strike({ nodes, coordinator, seat }) {
      await nodes.stop(coordinator, 'SIGKILL');
      await restart(nodes, seat);
    },
  },
  {
    name: 'kill the coordinator and leave it to the standby',
    victim: 'coordinator',
    async strike({ nodes, coordinator, seat, takeover }) {
      await nodes.stop(coordinator, 'SIGKILL');
      await takeover();
      await nodes.startCoordinator(seat, '--standby');
    },
  },
  {
    name: 'freeze the coordinator briefly',
    strike: ({ coordinator, choices }) => frozen(coordinator, () => setTimeout(choices.integer(200, 1500))),
  },
  {
    name: 'freeze the coordinator until the standby has taken over',
    victim: 'coordinator',
    async strike({ coordinator, takeover, refusedRead, abdication }) {
      await frozen(coordinator, takeover);
      await refusedRead();
      await abdication();
    },
  },
  {
    name: 'kill the coordinator while a worker is frozen',
    victim: 'coordinator',
    strike: ({ nodes, worker, coordinator, seat }) =>
      frozen(worker, async () => {
        await nodes.stop(coordinator, 'SIGKILL');
        await restart(nodes, seat);
      }),
  },
  {
    name: 'kill every node and start others with empty disks',
    victim: 'coordinator',
    async strike({ nodes }) {
      await Promise.all(nodes.all.map((node) => nodes.stop(node, 'SIGKILL')));
      await nodes.startAll();
    },
  },
];

/** Those without a victim must cost no statement at all. */
export const PLANNED_CHANGES: readonly Fault[] = [
  {
    name: 'add a worker and drain another',
    async strike({ nodes, worker }) {
      await nodes.replaceWorkers(nodes.workers.length + 1);
      expect(await nodes.stop(worker, 'SIGTERM')).toBe(0);
    },
  },
  {
    name: 'drain the coordinator and start it again',
    victim: 'coordinator',
    async strike({ nodes, coordinator, seat }) {
      expect(await nodes.stop(coordinator, 'SIGTERM')).toBe(0);
      await restart(nodes, seat);
    },
  },
  {
    name: 'start a second coordinator beside the first',
    victim: 'coordinator',
    async strike({ nodes, seat, takeover, abdication }) {
      const other = nodes.otherSeat(seat);
      await nodes.stop(nodes.coordinatorAt(other), 'SIGKILL');
      await nodes.startCoordinator(other);
      await takeover();
      await abdication();
    },
  },
];
