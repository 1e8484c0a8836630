// The queue, beside a worker whose heap stays as full as operators keep it.
import { BIGINT, type Fragment } from '@quern/core';
import { expect, test } from 'vitest';
import type { NodeStatus } from '../src/cluster/index.ts';
import { QueryQueue } from '../src/queue/query-queue.ts';

const heapBytes = 2 ** 28;
const engine = { threads: 2, heapBytes, neededBytes: 0.55 * heapBytes, cachedBytes: 0, spilledBytes: 0, tasks: [] };
const worker: NodeStatus = { id: 'a', address: 'a', state: 'active', threads: 2, heartbeatAgeMs: 0, engine };
const fragments: Fragment[] = [
  {
    placement: 'parallel',
    source: { kind: 'numbers', count: 1e9, column: { kind: 'column', id: 0, name: 'number', type: BIGINT } },
    operators: [],
    sink: { kind: 'store', columns: [] },
  },
];

test.each([
  ['fill the lane', 4, 0],
  ['run alone', 1, 2],
])('queries that %s do not wait for those that their own rows start', async (_, count, timesCrowdedOut) => {
  const queue = new QueryQueue({ nodes: () => [worker] });
  using tickets = new DisposableStack();
  const enter = (signal: AbortSignal, times = 0) =>
    tickets.use(queue.enter({ fragments, timesCrowdedOut: times, signal })).turn;
  const statements = Array.from({ length: count }, () => new AbortController().signal);
  for (const signal of statements) expect(enter(signal, timesCrowdedOut)).toBeUndefined();

  const other = new AbortController();
  const othersTurn = enter(other.signal);
  for (const signal of statements) expect(enter(signal)).toBeUndefined();
  other.abort(new Error('It was still waiting'));
  await expect(othersTurn).rejects.toThrow('still waiting');
});
