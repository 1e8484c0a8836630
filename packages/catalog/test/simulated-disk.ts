// A file system in memory that knows what has been synced, and so what a power cut could leave.
import { basename, dirname, join } from 'node:path';
import type { FileSystem } from '@quern/storage';

/** Gives a whole number below the limit. */
export type Random = (limit: number) => number;

const BLOCK_BYTES = 4096;

class File {
  bytes: Uint8Array;
  synced: Uint8Array;

  constructor(bytes: Uint8Array = new Uint8Array()) {
    this.bytes = bytes;
    this.synced = bytes;
  }

  /** Unsynced bytes may all be there, or be cut short, or have a hole where later ones landed first. */
  afterCrash(random: Random): File {
    const unsynced = this.bytes.length - this.synced.length;
    if (unsynced === 0 || random(3) === 0) return new File(this.bytes);
    const cut = this.synced.length + random(unsynced);
    if (random(2) === 0) return new File(this.bytes.subarray(0, cut));
    return new File(new Uint8Array(this.bytes).fill(0, cut, cut + 1 + random(BLOCK_BYTES)));
  }
}

type Node = File | Folder;
type NameChange = readonly [name: string, node: Node | undefined];

function applyTo(names: Map<string, Node>, changes: readonly NameChange[]): Map<string, Node> {
  for (const [name, node] of changes) {
    if (node) names.set(name, node);
    else names.delete(name);
  }
  return names;
}

class Folder {
  readonly names: Map<string, Node>;
  private readonly synced: Map<string, Node>;
  private unsynced: NameChange[] = [];

  constructor(names = new Map<string, Node>()) {
    this.names = names;
    this.synced = new Map(names);
  }

  set(name: string, node: Node | undefined): void {
    applyTo(this.names, [[name, node]]);
    this.unsynced.push([name, node]);
  }

  /** A sync covers only the changes that came before it began. Gives the function that completes it. */
  startSync(): () => void {
    const covered = new Set(this.unsynced);
    return () => {
      const { done = [], left = [] } = Object.groupBy(this.unsynced, (one) => (covered.has(one) ? 'done' : 'left'));
      applyTo(this.synced, done);
      this.unsynced = left;
    };
  }

  /** Each unsynced change survives or not, whatever became of those before it. */
  afterCrash(random: Random): Folder {
    const survivors = this.unsynced.filter(() => random(2) === 0);
    const names = applyTo(new Map(this.synced), survivors);
    return new Folder(new Map(names.entries().map(([name, node]) => [name, node.afterCrash(random)])));
  }

  usedBytes(): number {
    const sizeOf = (node: Node) =>
      node instanceof Folder ? node.usedBytes() : Math.ceil(node.bytes.length / BLOCK_BYTES) * BLOCK_BYTES;
    return this.names.values().reduce((sum, node) => sum + sizeOf(node), 0);
  }
}

function fail(code: string): never {
  throw Object.assign(new Error(code), { code });
}

export class SimulatedDisk implements FileSystem {
  capacityBytes = Infinity;
  /** Called after each call that changes anything. */
  onStep = () => {};
  private readonly root: Folder;
  private readonly random: Random;
  private readonly descriptors: File[] = [];

  constructor(random: Random, root = new Folder()) {
    this.random = random;
    this.root = root;
  }

  get usedBytes(): number {
    return this.root.usedBytes();
  }

  /** One of the disks that a power cut at this moment could leave. */
  afterCrash(): SimulatedDisk {
    return new SimulatedDisk(this.random, this.root.afterCrash(this.random));
  }

  async makeFolder(path: string): Promise<string | undefined> {
    await this.pause();
    const missing: string[] = [];
    for (let folder = path; !this.find(folder); folder = dirname(folder)) missing.unshift(folder);
    for (const folder of missing) this.name(folder, new Folder());
    return missing[0];
  }

  async syncFolder(path: string): Promise<void> {
    const complete = this.folder(path).startSync();
    await this.pause();
    complete();
    this.onStep();
  }

  createFile(path: string): number {
    const file = new File();
    this.name(path, file);
    return this.descriptors.push(file) - 1;
  }

  async append(descriptor: number, parts: readonly Uint8Array[]): Promise<number> {
    await this.pause();
    const room = this.capacityBytes === Infinity ? Infinity : this.capacityBytes - this.usedBytes;
    if (room <= 0) fail('ENOSPC');
    const [file, bytes] = [this.descriptors[descriptor], Buffer.concat(parts).subarray(0, room)];
    file.bytes = Buffer.concat([file.bytes, bytes]);
    this.onStep();
    return bytes.length;
  }

  async syncFile(descriptor: number): Promise<void> {
    await this.pause();
    this.descriptors[descriptor].synced = this.descriptors[descriptor].bytes;
    this.onStep();
  }

  close(descriptor: number): void {
    delete this.descriptors[descriptor];
  }

  link(from: string, to: string): void {
    this.name(to, this.file(from));
  }

  unlink(path: string): void {
    this.file(path);
    this.name(path, undefined);
  }

  async remove(path: string): Promise<void> {
    await this.pause();
    this.unlink(path);
  }

  async listFiles(folder: string): Promise<string[]> {
    await this.pause();
    return [...this.folder(folder).names.keys()].filter((name) => this.find(join(folder, name)) instanceof File);
  }

  async readFile(path: string): Promise<Uint8Array> {
    await this.pause();
    return this.file(path).bytes;
  }

  readAt(path: string, position: number, target: Uint8Array): number {
    const bytes = this.file(path).bytes.subarray(position, position + target.length);
    target.set(bytes);
    return bytes.length;
  }

  /** Lets other work overtake, as the seed decides. */
  private async pause(): Promise<void> {
    for (let turns = this.random(8); turns >= 0; turns--) await undefined;
  }

  private name(path: string, node: Node | undefined): void {
    if (node && this.find(path)) fail('EEXIST');
    this.folder(dirname(path)).set(basename(path), node);
    this.onStep();
  }

  private find(path: string): Node | undefined {
    let node: Node | undefined = this.root;
    for (const name of path.split('/')) if (name) node = node instanceof Folder ? node.names.get(name) : undefined;
    return node;
  }

  private file(path: string): File {
    const node = this.find(path);
    return node instanceof File ? node : fail('ENOENT');
  }

  private folder(path: string): Folder {
    const node = this.find(path);
    return node instanceof Folder ? node : fail('ENOENT');
  }
}
