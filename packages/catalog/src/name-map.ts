const BRANCH_BITS = 5;
const BRANCHES = 2 ** BRANCH_BITS;
const HASH_BITS = 32;

/** A leaf, or a child for each value of the hash's next bits. */
type Node<T> = Map<string, T> | Node<T>[];

/** FNV-1a. */
function hashOf(name: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < name.length; index++) hash = Math.imul(hash ^ name.charCodeAt(index), 0x01000193);
  return hash;
}

const branchOf = (name: string, shift: number): number => (hashOf(name) >>> shift) % BRANCHES;

function nodeOf<T>(entries: Map<string, T>, shift: number): Node<T> {
  if (entries.size <= BRANCHES || shift >= HASH_BITS) return entries;
  const children = Array.from({ length: BRANCHES }, () => new Map<string, T>());
  for (const [name, value] of entries) children[branchOf(name, shift)].set(name, value);
  return children.map((child) => nodeOf(child, shift + BRANCH_BITS));
}

function changed<T>(node: Node<T>, shift: number, name: string, value: T | undefined): Node<T> {
  if (Array.isArray(node)) {
    const branch = branchOf(name, shift);
    return node.with(branch, changed(node[branch], shift + BRANCH_BITS, name, value));
  }
  const leaf = new Map(node);
  if (value === undefined) leaf.delete(name);
  else leaf.set(name, value);
  return nodeOf(leaf, shift);
}

const entriesOf = <T>(node: Node<T>): [string, T][] => (Array.isArray(node) ? node.flatMap(entriesOf) : [...node]);

/** An immutable map. It is a hash trie, so a change copies one path and shares the rest. */
export class NameMap<T> {
  private readonly root: Node<T>;

  private constructor(root: Node<T>) {
    this.root = root;
  }

  static of<T>(entries: Iterable<readonly [string, T]> = []): NameMap<T> {
    return new NameMap(nodeOf(new Map(entries), 0));
  }

  get(name: string): T | undefined {
    let node = this.root;
    for (let shift = 0; Array.isArray(node); shift += BRANCH_BITS) node = node[branchOf(name, shift)];
    return node.get(name);
  }

  has(name: string): boolean {
    return this.get(name) !== undefined;
  }

  with(name: string, value: T): NameMap<T> {
    return new NameMap(changed(this.root, 0, name, value));
  }

  without(name: string): NameMap<T> {
    return new NameMap(changed(this.root, 0, name, undefined));
  }

  /** In order of name. */
  entries(): [string, T][] {
    return entriesOf(this.root).sort(([left], [right]) => (left < right ? -1 : 1));
  }

  keys(): string[] {
    return this.entries().map(([name]) => name);
  }

  values(): T[] {
    return this.entries().map(([, value]) => value);
  }
}
