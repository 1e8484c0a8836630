// Fills the memo with join orders: first one that is found greedily, then all others that a budget allows.
import type { Group, Memo } from './memo.ts';

/** Testing a pair of groups for overlap is this many times cheaper than adding their join. */
const TESTS_PER_JOIN = 50;

interface Pair {
  readonly inputs: readonly [Group, Group];
  readonly group: Group;
}

/** Makes the smallest result until one group is left. Cross products come last. Gives that group. */
export function joinGreedily(memo: Memo): Group {
  let groups: Group[] = [];
  let pairs: Pair[] = [];
  const add = (added: Group): void => {
    for (const other of groups) {
      const group = memo.link(other, added);
      if (group) pairs.push({ inputs: [other, added], group });
    }
    groups.push(added);
  };
  const crossProduct = (): Pair => {
    const free = groups.filter(({ relation }) => !relation?.attachment);
    const [smallest, next] = free.sort((left, right) => left.rows - right.rows);
    return { inputs: [next, smallest], group: memo.join(next, smallest) };
  };
  memo.leaves.forEach(add);
  while (groups.length > 1) {
    const { inputs, group } =
      pairs.length > 0
        ? pairs.reduce((best, pair) => (pair.group.rows < best.group.rows ? pair : best))
        : crossProduct();
    groups = groups.filter((other) => !inputs.includes(other));
    pairs = pairs.filter((pair) => !inputs.includes(pair.inputs[0]) && !inputs.includes(pair.inputs[1]));
    add(group);
  }
  return groups[0];
}

/** Adds every bushy order without a cross product, the smaller sets of relations first, up to `maxJoins` joins. */
export function explore(memo: Memo, maxJoins: number): void {
  const bySize: (readonly Group[])[] = [[], memo.leaves];
  let budget = maxJoins * TESTS_PER_JOIN;
  for (let size = 2; size <= memo.leaves.length; size++) {
    const found = new Set<Group>();
    for (let smaller = 1; smaller * 2 <= size; smaller++) {
      for (const left of bySize[size - smaller]) {
        for (const right of bySize[smaller]) {
          if (--budget < 0) return;
          if (left.set & right.set || (smaller * 2 === size && left.set > right.set)) continue;
          const group = memo.link(left, right);
          if (!group) continue;
          found.add(group);
          budget -= TESTS_PER_JOIN;
        }
      }
    }
    bySize.push([...found]);
  }
}
