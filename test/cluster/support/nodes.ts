// The processes of a cluster under test: two coordinators, of which one stands by, and some workers.
import { randomInt } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Connection, createConnection } from 'mysql2/promise';
import { onTestFinished, vi } from 'vitest';
import { QuernProcess } from '../../support/quern-process.ts';
import type { Host, Network } from './network.ts';
import type { Store } from './stores.ts';

/** Whatever takes longer is a hang. */
export const HANG_LIMIT = { timeout: 60_000, interval: 25 };
const WORKER_COUNT = 3;
const MYSQL_PORT = 3307;
const RPC_PORT = 9307;
const PASSWORD = 'a password for root';

export interface Node {
  readonly host: Host;
  readonly process: QuernProcess;
}

/** Where a coordinator runs. Its successors keep the address, which the workers were given. */
export interface Seat {
  readonly host: Host;
  /** How the test reaches its MySQL port. */
  readonly door: { readonly host: string; readonly port: number };
}

export class Nodes {
  readonly workers: Node[] = [];
  /** Every node there has been. */
  readonly all: Node[] = [];
  /** Comes when a node ends that nobody stopped. */
  readonly crash = Promise.withResolvers<Error>();
  private readonly stopped = new Set<Node>();
  private readonly seats: readonly Seat[];
  private readonly store: Store;
  private readonly folder: string;
  private readonly network?: Network;

  /** With a network, each node has a host of its own. */
  static async start(store: Store, network?: Network): Promise<Nodes> {
    const folder = await mkdtemp(join(tmpdir(), 'quern-nodes-'));
    await writeFile(join(folder, 'password'), PASSWORD);
    await writeFile(join(folder, 'secret'), 'a secret that the nodes share');
    const nodes = new Nodes([await newSeat(network), await newSeat(network)], store, folder, network);
    onTestFinished(async () => {
      await Promise.all(nodes.all.map((node) => nodes.stop(node, 'SIGKILL')));
      await rm(folder, { recursive: true });
    });
    await nodes.startAll();
    return nodes;
  }

  private constructor(seats: readonly Seat[], store: Store, folder: string, network?: Network) {
    this.seats = seats;
    this.store = store;
    this.folder = folder;
    this.network = network;
  }

  async startAll(): Promise<void> {
    const first = await this.startCoordinator(this.seats[0]);
    await this.replaceWorkers();
    await first.process.waitFor(/Quern is ready/);
    await this.startCoordinator(this.seats[1], '--standby');
  }

  startCoordinator(seat: Seat, ...flags: string[]): Promise<Node> {
    const ports = [`--port=${MYSQL_PORT}`, `--rpc-port=${RPC_PORT}`, '--http-port=0'];
    const settings = ['--warm-up=0', '--retention=0', `--root-password-file=${join(this.folder, 'password')}`];
    return this.startNode(seat.host, ['coordinator', ...ports, ...settings, ...flags]);
  }

  /** Resolves when the new ones have joined. */
  async replaceWorkers(count = WORKER_COUNT): Promise<void> {
    const coordinators = this.seats.map(({ host }) => `${host.address}:${RPC_PORT}`).join();
    const added: Node[] = [];
    while (this.workers.length + added.length < count) {
      const host = (await this.network?.addHost()) ?? { address: '127.0.0.1', wrapper: [] };
      added.push(await this.startNode(host, ['worker', `--coordinator=${coordinators}`, '--threads=2', '--memory=1G']));
    }
    this.workers.push(...added);
    await Promise.all(added.map(({ process }) => process.waitFor(/"msg":"joined/)));
  }

  /** Gives the exit code. */
  stop(node: Node, signal: 'SIGKILL' | 'SIGTERM'): Promise<number | null> {
    this.stopped.add(node);
    if (this.workers.includes(node)) this.workers.splice(this.workers.indexOf(node), 1);
    return node.process.stop(signal);
  }

  get running(): Node[] {
    return this.all.filter((node) => !this.stopped.has(node));
  }

  coordinatorAt(seat: Seat): Node {
    return this.running.filter(({ host }) => host === seat.host)[0];
  }

  /** Gives a new folder, which outlives the test. */
  async saveLogs(): Promise<string> {
    const folder = await mkdtemp(join(tmpdir(), 'quern-logs-'));
    for (const [index, { host, process }] of this.all.entries()) {
      await writeFile(join(folder, `${index}-${host.address}.log`), process.output);
    }
    return folder;
  }

  otherSeat(seat: Seat): Seat {
    return this.seats[1 - this.seats.indexOf(seat)];
  }

  /**
   * Finds the coordinator in charge as a client could, by trying both. Only that one can commit, and once it has, no
   * earlier write whose outcome was unknown can still land.
   */
  async connect(seats = this.seats): Promise<[Connection, Seat]> {
    let isFound = false;
    const attempt = async (seat: Seat): Promise<[Connection, Seat] | undefined> => {
      if (isFound) return undefined;
      const options = { user: 'root', password: PASSWORD, rowsAsArray: true, decimalNumbers: true };
      const sql = await createConnection({ ...seat.door, ...options });
      sql.on('error', () => sql.destroy());
      try {
        await sql.query('CREATE DATABASE IF NOT EXISTS test');
        await sql.query('USE test');
        await sql.query('CREATE OR REPLACE VIEW fence AS SELECT 1');
      } catch (error) {
        sql.destroy();
        throw error;
      }
      if (isFound) return void sql.destroy();
      isFound = true;
      return [sql, seat];
    };
    const found = await Promise.any(seats.map((seat) => vi.waitFor(() => attempt(seat), HANG_LIMIT)));
    if (!found) throw new Error('No coordinator commits');
    return found;
  }

  private async startNode(host: Host, args: readonly string[]): Promise<Node> {
    const { store, folder } = this;
    const disk = await mkdtemp(join(folder, 'disk-'));
    const flags = [`--host=${host.address}`, `--data=${store.data}`, `--secret-file=${folder}/secret`];
    // A frozen node could not notice that the test runner has died.
    const wrapper = [...host.wrapper, 'setpriv', '--pdeathsig=KILL'];
    const process = new QuernProcess([...args, ...flags, `--temp-dir=${disk}`], store.variables, wrapper);
    const node = { host, process };
    this.all.push(node);
    process.exited.then((code) => {
      if (!this.stopped.has(node))
        this.crash.resolve(new Error(`A node ended with ${code}:\n${process.output.slice(-3000)}`));
    });
    return node;
  }
}

async function newSeat(network?: Network): Promise<Seat> {
  if (network) {
    const host = await network.addHost();
    return { host, door: { host: '127.0.0.1', port: await network.reach(host, MYSQL_PORT) } };
  }
  // On a loopback address of its own, no other program takes a port while the seat is empty.
  const address = [127, randomInt(1, 255), randomInt(1, 255), randomInt(1, 255)].join('.');
  return { host: { address, wrapper: [] }, door: { host: address, port: MYSQL_PORT } };
}
