// Cuts the network between nodes that each have a namespace of their own, under the clients of the chaos test.
import { setTimeout } from 'node:timers/promises';
import { test } from 'vitest';
import { ROUNDS, runChaos, SEED, timeout } from './support/chaos.ts';
import type { Fault, Scene } from './support/faults.ts';
import { type Host, Network } from './support/network.ts';
import type { Node } from './support/nodes.ts';
import { s3Store } from './support/stores.ts';

function partitions(network: Network, store: Host): Fault[] {
  const hostsOf = (nodes: readonly Node[], except: Node) =>
    nodes.filter((node) => node !== except).map(({ host }) => host);
  const everyHost = ({ nodes }: Scene, except: Node) => [store, ...hostsOf(nodes.running, except)];

  /** The clients must get on while the cut lasts. */
  const cutWorker = (name: string, from: (scene: Scene) => Host[]): Fault => ({
    name: `cut a worker off from ${name}`,
    victim: 'worker',
    async strike(scene) {
      await network.cut(scene.worker.host, from(scene));
      await scene.workload.progress();
      await network.heal();
    },
  });
  return [
    cutWorker('all', (scene) => everyHost(scene, scene.worker)),
    cutWorker('the other workers', ({ nodes, worker }) => hostsOf(nodes.workers, worker)),
    cutWorker('one other worker', ({ nodes, worker }) => hostsOf(nodes.workers, worker).slice(0, 1)),
    cutWorker('the coordinator', ({ coordinator }) => [coordinator.host]),
    {
      name: 'cut the coordinator off from all but its clients',
      victim: 'coordinator',
      async strike(scene) {
        await network.cut(scene.coordinator.host, everyHost(scene, scene.coordinator));
        await scene.takeover();
        // It cannot learn of its successor yet, and may keep the read waiting until it has.
        await Promise.all([scene.refusedRead(), setTimeout(1000).then(() => network.heal())]);
        await scene.abdication();
      },
    },
  ];
}

test('no partition gives a wrong answer, a hang, or a lost or doubled write', {
  timeout,
}, async (context) => {
  const network = await Network.forTest(context);
  const host = await network.addHost();
  const faults = Array.from({ length: Math.ceil(ROUNDS / 2) }, () => partitions(network, host)).flat();
  await runChaos({ seed: SEED, store: await s3Store({ network, host }), network, faults });
});
