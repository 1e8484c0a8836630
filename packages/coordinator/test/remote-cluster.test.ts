// Scheduling and exchange over real gRPC. Scripted tasks stand in for the engine, so each test fixes the order of events.
import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { type Chunk, type Fragment, QuernError, splitAddress } from '@quern/core';
import { loadRemoteWorker, type TaskRunner } from '@quern/worker';
import { pino } from 'pino';
import { expect, onTestFinished, test, vi } from 'vitest';
import { RemoteCluster } from '../src/cluster/remote-cluster.ts';

const { startWorker } = await loadRemoteWorker();

type Script = (...args: Parameters<TaskRunner['run']>) => Promise<unknown>;

const host = '127.0.0.1';
const token = 'token';
const logger = pino({ level: 'silent' });
const PATIENCE = { timeout: 20_000 };
const MEBIBYTE = 1024 * 1024;

const reachStore = () => Promise.resolve();
const scripts = new Map<string, Script>();
const runner: TaskRunner = {
  async run(task, exchange, signal) {
    await scripts.get(task.queryId)?.(task, exchange, signal);
    return { segments: [], traces: [], steps: [], peakBytes: 0, spilledBytes: 0 };
  },
  status: () => ({ threads: 3, heapBytes: 1, neededBytes: 0, cachedBytes: 0, spilledBytes: 0, tasks: [] }),
};

const chunkOfSize = (rowCount: number): Chunk => ({
  rowCount,
  columns: [{ physical: 'int64', values: new Int8Array(rowCount) }],
});

async function startCluster(port = 0) {
  const cluster = new RemoteCluster(logger);
  onTestFinished(() => cluster.close());
  return { cluster, port: await cluster.listen({ host, port }, token) };
}

async function addWorker(port: number, options: Partial<Parameters<typeof startWorker>[0]> = {}) {
  const coordinators = [`${host}:${port}`];
  const worker = await startWorker({
    runner,
    coordinators,
    listen: { host, port: 0 },
    token,
    logger,
    reachStore,
    ...options,
  });
  onTestFinished(() => worker.close());
  return worker;
}

async function startTwoWorkers() {
  const { cluster, port } = await startCluster();
  await Promise.all([addWorker(port), addWorker(port), cluster.waitForWorkers(2)]);
  return cluster;
}

/** Forwards connections to `target()`, and can break them. */
async function startRelay(target: () => number) {
  const sockets: Socket[] = [];
  const cut = (): void => {
    for (const socket of sockets.splice(0)) socket.destroy();
  };
  const server = createServer((near) => {
    const far = connect(target(), host);
    sockets.push(near.on('error', cut), far.on('error', cut));
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, host), 'listening');
  onTestFinished(() => void server.close());
  return { port: (server.address() as { port: number }).port, cut };
}

async function run(
  cluster: RemoteCluster,
  script: Script,
  {
    placement = 'parallel' as Fragment['placement'],
    signal = new AbortController().signal,
    disabled = [''],
    rowCounts = [] as number[],
  } = {},
) {
  const queryId = `query-${scripts.size}`;
  scripts.set(queryId, script);
  const source = { kind: 'scan', table: 't', segments: [], columns: [], conditions: [] } as const;
  const fragments: Fragment[] = [{ id: 0, placement, source, operators: [], sink: { kind: 'result', columns: [] } }];
  const settings = { disabledOptimizations: disabled, profile: false };
  const onResult = async ({ rowCount }: Chunk) => void rowCounts.push(rowCount);
  return { rowCounts, reports: await cluster.execute({ queryId, fragments, settings }, onResult, signal) };
}

/** Worker 1 sends chunks of these sizes all at once, and worker 0 passes them on as the result. */
const relay =
  (sizes: readonly number[]): Script =>
  async ({ workerIndex }, exchange) => {
    if (workerIndex === 0) {
      for await (const chunk of exchange.receiveFrom(0, 1)) await exchange.sendResult(chunk);
    } else {
      const writer = exchange.sendTo(0, 0);
      await Promise.all(sizes.map((size) => writer.write(chunkOfSize(size))));
      writer.end();
    }
  };

const untilCancelled: Script = async (_task, _exchange, signal) => {
  if (!signal.aborted) await once(signal, 'abort');
  signal.throwIfAborted();
};

test('chunks keep their order, beyond the window, and are counted', async () => {
  const cluster = await startTwoWorkers();
  const sizes = [9 * MEBIBYTE, 0, 1, 5 * MEBIBYTE, 1000, MEBIBYTE];
  const { rowCounts, reports } = await run(cluster, relay(sizes));
  expect(rowCounts).toEqual(sizes);
  const [sent] = reports[1].exchanges;
  expect(sent).toMatchObject({ fragment: 0, rows: 15 * MEBIBYTE + 1001, chunks: 6, uncompressedChunks: 2 });
  expect(sent.sentBytes).toBeLessThan(sent.rawBytes / 100);

  const plain = await run(cluster, relay(sizes), { disabled: ['exchange_compression'] });
  expect(plain.reports[1].exchanges).toEqual([{ ...sent, uncompressedChunks: 6, sentBytes: sent.rawBytes }]);
});

test('a plan of single fragments runs on one worker', async () => {
  const cluster = await startTwoWorkers();
  const script: Script = ({ workerCount }, exchange) => exchange.sendResult(chunkOfSize(workerCount));
  expect((await run(cluster, script, { placement: 'single' })).rowCounts).toEqual([1]);
});

test.each(['leaves its loop', 'ends without reading'])(
  'a stalled reader holds up only its own sender, which is released when the reader %s',
  async (ending) => {
    const cluster = await startTwoWorkers();
    const release = Promise.withResolvers<void>();
    let written = 0;
    const stalled = run(cluster, async ({ workerIndex }, exchange) => {
      if (workerIndex === 1) {
        while (await exchange.sendTo(0, 0).write(chunkOfSize(MEBIBYTE))) written++;
        return;
      }
      await release.promise;
      if (ending === 'leaves its loop') for await (const _ of exchange.receiveFrom(0, 1)) break;
    });
    await vi.waitUntil(() => written >= 4, { timeout: 10_000 });
    expect((await run(cluster, relay([8 * MEBIBYTE, 1]))).rowCounts).toHaveLength(2);
    expect(written).toBe(4);
    release.resolve();
    await stalled;
  },
);

test('the first error cancels the rest, and is thrown only once they have stopped', async () => {
  const cluster = await startTwoWorkers();
  let hasStopped = false;
  const query = run(cluster, async (task, exchange, signal) => {
    if (task.workerIndex === 1) throw new QuernError('divisionByZero', 'Division by 0');
    await relay([])(task, exchange, signal).finally(async () => {
      await setTimeout(50);
      hasStopped = true;
    });
  });
  await expect(query).rejects.toMatchObject({ code: 1365, message: 'Division by 0' });
  expect(hasStopped).toBe(true);
});

test("the caller's signal cancels every task", async () => {
  const controller = new AbortController();
  const query = run(await startTwoWorkers(), untilCancelled, { signal: controller.signal });
  const reason = new QuernError('interrupted', 'killed');
  controller.abort(reason);
  await expect(query).rejects.toBe(reason);
});

test('a lost worker fails the query by name, and joins again by itself', async () => {
  const { cluster, port } = await startCluster();
  const wire = await startRelay(() => port);
  await Promise.all([addWorker(port), addWorker(wire.port), cluster.waitForWorkers(2)]);
  const query = run(cluster, untilCancelled);
  wire.cut();
  await expect(query).rejects.toMatchObject({ code: 1158, message: expect.stringMatching(/^Lost worker 127.0.0.1:/) });
  await cluster.waitForWorkers(2);
  expect((await run(cluster, relay([3]))).rowCounts).toEqual([3]);
});

test('chunks lost between two workers fail the query, and the two connect again', async () => {
  const { cluster, port } = await startCluster();
  await Promise.all([addWorker(port), cluster.waitForWorkers(1)]);
  const probe = await startCluster();
  await probe.cluster.close();
  const wire = await startRelay(() => probe.port);
  await addWorker(port, { listen: { host, port: probe.port }, advertise: { port: wire.port } });
  await cluster.waitForWorkers(2);
  const { reports } = await run(cluster, relay([1]));
  expect(splitAddress(reports[1].worker).port).toBe(wire.port);

  const query = run(cluster, (task, exchange, signal) => {
    if (task.workerIndex === 1) wire.cut();
    return relay([2])(task, exchange, signal);
  });
  await expect(query).rejects.toMatchObject({ kind: 'workerLost' });
  await vi.waitFor(async () => expect((await run(cluster, relay([3]))).rowCounts).toEqual([3]), PATIENCE);
});

test('the first rows wait for the end of a short query, so that it can run again', async () => {
  const cluster = await startTwoWorkers();
  const rowCounts: number[] = [];
  const script: Script = async (_task, exchange) => {
    await exchange.sendResult(chunkOfSize(1));
    throw new QuernError('workerLost', 'lost');
  };
  await expect(run(cluster, script, { rowCounts })).rejects.toThrow('lost');
  expect(rowCounts).toEqual([]);
});

test('a draining worker gets no new task, and stays until the queries that it has a part in have ended', async () => {
  const { cluster, port } = await startCluster();
  await Promise.all([addWorker(port), cluster.waitForWorkers(1)]);
  const [leaving] = await Promise.all([addWorker(port), cluster.waitForWorkers(2)]);
  const release = Promise.withResolvers<void>();
  const query = run(cluster, async (task, exchange, signal) => {
    if (task.workerIndex === 0) await release.promise;
    await relay([7])(task, exchange, signal);
  });
  const drained = leaving.drain();
  await vi.waitUntil(() => cluster.workerCount === 1, PATIENCE);
  expect(cluster.nodes()).toMatchObject([{ state: 'active', threads: 3 }, { state: 'draining' }]);
  expect((await run(cluster, async () => {})).reports).toHaveLength(1);
  release.resolve();
  expect((await query).rowCounts).toEqual([7]);
  await drained;
  expect([cluster.nodes().length, cluster.counters.lostWorkers]).toEqual([1, 0]);
});

test('workers leave a coordinator that stands by for the one that leads', async () => {
  const [first, second] = [await startCluster(), await startCluster()];
  second.cluster.standBy();
  await addWorker(0, { coordinators: [second, first].map(({ port }) => `${host}:${port}`) });
  await first.cluster.waitForWorkers(1);
  const query = run(first.cluster, untilCancelled);
  first.cluster.standBy();
  await expect(query).rejects.toMatchObject({ code: 1053 });
  second.cluster.lead({ isConfirmed: () => true, onStraggler() {} });
  await second.cluster.waitForWorkers(1);
  expect(first.cluster.nodes()).toEqual([]);
});

test('workers find a restarted coordinator', async () => {
  const first = await startCluster();
  await Promise.all([addWorker(first.port), addWorker(first.port), first.cluster.waitForWorkers(2)]);
  await run(first.cluster, relay([1]));
  await first.cluster.close();
  const { cluster } = await startCluster(first.port);
  await cluster.waitForWorkers(2);
  expect((await run(cluster, relay([2]))).rowCounts).toEqual([2]);
});

test('a worker with another token is refused', async () => {
  const { cluster, port } = await startCluster();
  await (await addWorker(port, { token: 'another' })).refused;
  await expect(run(cluster, relay([]))).rejects.toThrow('No worker is connected');
});
