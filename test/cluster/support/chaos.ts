// Puts a busy cluster through faults, one after another.
import { setTimeout } from 'node:timers/promises';
import { unlessAborted } from '@quern/core';
import { expect, vi } from 'vitest';
import { Choices } from '../../random/choices.ts';
import { rowsOf } from '../../support/client.ts';
import { type Fault, freezeWorker, killWorker } from './faults.ts';
import type { Network } from './network.ts';
import { HANG_LIMIT, Nodes } from './nodes.ts';
import type { Store } from './stores.ts';
import { Workload } from './workload.ts';

/** It fixes the faults, their order and each client's statements, but not how they interleave. */
export const SEED = Number(process.env.CHAOS_SEED ?? 1);
export const ROUNDS = Number(process.env.CHAOS_ROUNDS ?? 2);

const ERROR_LEVEL = 50;

export interface Chaos {
  readonly seed: number;
  readonly store: Store;
  readonly network?: Network;
  /** They come in a random order. */
  readonly faults: readonly Fault[];
}

/** Generous, since a hang is caught by the limit on each fault. */
export const timeout = ROUNDS * 900_000;

export async function runChaos({ seed, store, network, faults }: Chaos): Promise<void> {
  const choices = Choices.seeded(seed);
  const shuffled = faults.map((fault) => ({ fault, place: choices.next() })).sort((a, b) => a.place - b.place);
  // A new coordinator sweeps the store, which would hide what the last lost workers left there.
  const order = [...shuffled.map(({ fault }) => fault), killWorker, freezeWorker];
  const nodes = await Nodes.start(store, network);
  const workload = await Workload.start(nodes, choices);
  const struck: string[] = [];

  async function strikeAll(): Promise<void> {
    await workload.progress();
    for (const fault of order) {
      struck.push(fault.name);
      await unlessHung(strike(fault, nodes, workload, choices));
    }
    await unlessHung(workload.finish());
  }
  const crash = nodes.crash.promise.then((error) => Promise.reject(error));
  await Promise.race([strikeAll(), workload.outcome, crash]).catch(async (cause) => {
    const logs = await nodes.saveLogs();
    throw new Error(`Fault ${struck.length} (${struck.at(-1)}) failed. The nodes' logs are in ${logs}`, { cause });
  });

  const logs = nodes.all.flatMap(({ process }) => process.logs);
  expect(logs.filter(({ level }) => Number(level) >= ERROR_LEVEL)).toEqual([]);

  // Faults that missed every statement would prove nothing.
  const countOf = (victim: string) => order.filter((fault) => fault.victim === victim).length;
  const retries = logs.filter(({ msg }) => msg === 'running the query again');
  console.log(`${order.length} faults: ${retries.length} retries, ${workload.interruptions.length} errors for clients`);
  expect(retries.length).toBeGreaterThanOrEqual(countOf('worker') / 2);
  expect(workload.interruptions.length).toBeGreaterThanOrEqual(countOf('coordinator'));

  const [sql] = await nodes.connect();
  expect(await store.files()).not.toEqual([]);
  await sql.query('DROP DATABASE test');
  sql.destroy();
  await vi.waitFor(async () => expect(await store.files()).toEqual([]), HANG_LIMIT);
}

function unlessHung(work: Promise<void>): Promise<void> {
  return unlessAborted(work, AbortSignal.timeout(2 * HANG_LIMIT.timeout));
}

async function strike(fault: Fault, nodes: Nodes, workload: Workload, choices: Choices): Promise<void> {
  const [idle, seat] = await nodes.connect();
  await setTimeout(choices.integer(0, 300));
  await vi.waitUntil(() => workload.runningCount > 1, HANG_LIMIT);
  workload.victim = fault.victim;
  await fault.strike({
    nodes,
    workload,
    choices,
    worker: choices.pick(nodes.workers),
    coordinator: nodes.coordinatorAt(seat),
    seat,
    takeover: async () => (await nodes.connect([nodes.otherSeat(seat)]))[0].destroy(),
    refusedRead: () => expect(idle.query('SHOW TABLES')).rejects.toThrow(),
    abdication: () => vi.waitFor(() => expect(idle.ping()).rejects.toThrow(), HANG_LIMIT),
  });
  idle.destroy();

  // Every live worker comes back by itself, also one that was frozen or cut off.
  await vi.waitFor(async () => {
    const [sql] = await nodes.connect();
    const states = await rowsOf(sql, 'SELECT state FROM system.nodes').finally(() => sql.destroy());
    expect(states.flat()).toEqual(nodes.workers.map(() => 'active'));
  }, HANG_LIMIT);
  await workload.progress();
  workload.victim = undefined;
}
