// Hosts in network namespaces, on a bridge that has a namespace of its own. No route leads out, the machine's own
// network is never changed, and the namespaces have no names, so they end with the test runner however it dies.
import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import type { TestContext } from 'vitest';
import { type Endpoint, startRelay } from './relay.ts';

/** Reserved for documentation, so no real machine has it. */
const SUBNET = '192.0.2';
const LOOPBACK = '127.0.0.1';
const RELAY = join(import.meta.dirname, 'relay.ts');
const FIREWALL = `add table ip faults
add set ip faults cut { type ipv4_addr; }
add chain ip faults input { type filter hook input priority 0; }
add rule ip faults input ip saddr @cut drop`;

export interface Host {
  readonly address: string;
  /** Runs its further arguments on this host. */
  readonly wrapper: readonly string[];
}

export async function run([command, ...args]: readonly string[]): Promise<string> {
  return (await promisify(execFile)(command, args)).stdout;
}

export class Network {
  private readonly parts = new AsyncDisposableStack();
  private readonly cutHosts = new Set<Host>();
  private hostCount = 0;
  /** Holds the bridge. Tests' connections come from it, and no cut affects them. */
  private gateway!: Host;

  /** Where namespaces cannot be made, the test says so and is skipped, or fails under CI. */
  static async forTest({ skip, onTestFinished, task }: TestContext): Promise<Network> {
    const network = new Network();
    onTestFinished(() => network.parts.disposeAsync());
    await network.addBridge().catch((error) => {
      if (process.env.CI) throw error;
      const note = `NOT TESTED: "${task.name}" needs Linux, root, iproute2 and nftables (${error.message})`;
      process.stderr.write(`${note}\n`);
      skip(note);
    });
    return network;
  }

  async addHost(): Promise<Host> {
    const [host, id] = await this.addNamespace();
    const peer = `type veth peer name eth0 netns ${id}`;
    await ip(this.gateway, `link add host${id} master switch up ${peer}`);
    await ip(host, `address add ${host.address}/24 dev eth0`, 'link set eth0 up');
    return host;
  }

  /** Packets between the two sides vanish, with no reset or other notice. */
  async cut(host: Host, others: readonly Host[]): Promise<void> {
    const pairs = others.flatMap((other) => [
      [host, other],
      [other, host],
    ]);
    for (const [receiver, sender] of pairs) {
      this.cutHosts.add(receiver);
      await run([...receiver.wrapper, 'nft', `add element ip faults cut { ${sender.address} }`]);
    }
  }

  async heal(): Promise<void> {
    for (const host of this.cutHosts) await run([...host.wrapper, 'nft', 'flush set ip faults cut']);
    this.cutHosts.clear();
  }

  /** Gives a port on the test's loopback that leads to a host's port. */
  async reach({ address }: Host, port: number): Promise<number> {
    const middle = await this.socketPath();
    await this.relayOn(this.gateway, middle, { host: address, port });
    return ((await this.relayHere({ host: LOOPBACK, port: 0 }, middle)) as AddressInfo).port;
  }

  /** Makes a port on the test's loopback answer under the same number on a host. */
  async offer(port: number, host: Host): Promise<void> {
    const middle = await this.socketPath();
    await this.relayHere(middle, { host: LOOPBACK, port });
    await this.relayOn(host, { host: host.address, port }, middle);
  }

  private async addBridge(): Promise<void> {
    [this.gateway] = await this.addNamespace();
    await ip(this.gateway, 'link add name switch up type bridge', `address add ${this.gateway.address}/24 dev switch`);
  }

  private async addNamespace(): Promise<[Host, processId: number | undefined]> {
    const address = `${SUBNET}.${++this.hostCount}`;
    const { pid } = await this.keepRunning(['unshare', '--net', 'sh', '-c', 'echo made && exec cat']);
    const host = { address, wrapper: ['nsenter', `--net=/proc/${pid}/ns/net`] };
    await ip(host, 'link set lo up');
    await run([...host.wrapper, 'nft', FIREWALL]);
    return [host, pid];
  }

  /** For a command that prints something once it is ready, and ends when its input closes. */
  private async keepRunning([command, ...args]: readonly string[]): Promise<ChildProcess> {
    const child = spawn(command, args);
    const complaint = text(child.stderr);
    const ended = once(child, 'close');
    await Promise.race([
      once(child.stdout, 'data'),
      ended.then(async () => Promise.reject(new Error(await complaint))),
    ]);
    this.parts.defer(async () => {
      child.stdin.end();
      await ended;
    });
    return child;
  }

  private async socketPath(): Promise<Endpoint> {
    const folder = await mkdtemp(join(tmpdir(), 'quern-relay-'));
    this.parts.defer(() => rm(folder, { recursive: true }));
    return { path: join(folder, 'socket') };
  }

  private relayOn(host: Host, from: Endpoint, to: Endpoint): Promise<unknown> {
    return this.keepRunning([...host.wrapper, process.execPath, RELAY, JSON.stringify(from), JSON.stringify(to)]);
  }

  private async relayHere(from: Endpoint, to: Endpoint): Promise<unknown> {
    const server = await startRelay(from, to);
    this.parts.defer(() => void server.close());
    return server.address();
  }
}

async function ip(host: Host, ...commands: string[]): Promise<void> {
  for (const command of commands) await run([...host.wrapper, 'ip', ...command.split(' ')]);
}
