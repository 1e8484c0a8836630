import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { BYTES, chunkOf, QuernError } from '@quern/core';
import { describe, expect, test, vi } from 'vitest';
import type { Reply } from '../src/index.ts';
import { connect, errorsUntilClosed, frame, greeted, loggedIn, loginAsRoot } from './clients.ts';
import { PASSWORDS, serve } from './scripted-server.ts';

const answerOk = async () => ({});
const ANN = { user: 'ann', password: PASSWORDS.ann };
const QUERY = frame(0, Buffer.from('\x03x'));
const MEGABYTE = 1 << 20;
const PATIENTLY = { timeout: 20_000 };

async function sendEndlessRows(reply: Reply, signal?: AbortSignal): Promise<never> {
  const chunk = chunkOf([BYTES], [[Buffer.alloc(MEGABYTE)]]);
  reply.beginResult([{ name: 'a', type: BYTES }]);
  while (true) await reply.sendRows(chunk, signal);
}

describe('connections', () => {
  test('are limited, with one more for an administrator', async () => {
    const { port } = await serve(answerOk, { connections: 1 });
    const first = await connect(port, ANN);
    await expect(connect(port, ANN)).rejects.toMatchObject({ errno: 1040 });
    const administrator = await connect(port);
    await expect(connect(port)).rejects.toMatchObject({ errno: 1040 });
    await Promise.all([first.end(), administrator.end()]);
    await vi.waitFor(() => connect(port, ANN), PATIENTLY);
  });

  test("that don't log in push out their own host's oldest, and no user", async () => {
    const { port } = await serve(answerOk, { connections: 3 });
    const user = await connect(port, ANN);
    const slowUser = await greeted(port);
    const oldest = errorsUntilClosed(await greeted(port, '127.0.0.2'));
    for (let count = 0; count < 10; count++) await greeted(port, '127.0.0.2');
    expect(await oldest).toEqual([1040]);
    slowUser.write(frame(1, loginAsRoot()));
    const [answer] = await once(slowUser, 'data');
    expect(answer[4]).toBe(0);
    await user.ping();
    await connect(port, ANN);
  });

  test('have a limited time to log in, however they trickle', async () => {
    const { port } = await serve(answerOk, { handshakeTimeoutMs: 100 });
    const socket = await greeted(port);
    socket.write(Buffer.of(0, 200, 0, 1));
    const trickle = setInterval(() => socket.write('x'), 10);
    await errorsUntilClosed(socket).finally(() => clearInterval(trickle));
    expect(socket.bytesWritten).toBeLessThan(50_000);
  });

  test('are closed when idle, but not while a statement runs', async () => {
    const { port } = await serve(() => new Promise((resolve) => setTimeout(resolve, 250, {})), { idleMs: 150 });
    const socket = await greeted(port);
    socket.write(Buffer.concat([frame(1, loginAsRoot()), QUERY]));
    expect(await errorsUntilClosed(socket)).toEqual([4031]);
  });

  test('drain: an idle one closes, and a running statement gets its answer', async () => {
    const [started, finish] = [Promise.withResolvers<void>(), Promise.withResolvers<object>()];
    const { port, drain } = await serve(() => {
      started.resolve();
      return finish.promise;
    });
    const idle = errorsUntilClosed(await loggedIn(port));
    const running = (await connect(port)).query('x');
    await started.promise;
    const drained = drain();
    expect(await idle).toEqual([]);
    await expect(connect(port)).rejects.toMatchObject({ code: 'ECONNREFUSED' });
    finish.resolve({ affectedRows: 3 });
    expect((await running)[0]).toMatchObject({ affectedRows: 3 });
    await drained;
  });
});

describe('packets', () => {
  test('are small before the login, and refused by their header', async () => {
    const socket = await greeted((await serve(answerOk)).port);
    socket.write(Buffer.of(1, 0, 1, 1));
    expect(await errorsUntilClosed(socket)).toEqual([1153]);
  });

  test('that stall end their connection', async () => {
    const socket = await loggedIn((await serve(answerOk, { readMs: 50 })).port);
    socket.write(QUERY.subarray(0, 5));
    expect(await errorsUntilClosed(socket)).toEqual([1159]);
  });

  test('that are long take turns for room, while short ones pass', async () => {
    const sizes: number[] = [];
    const record = async (sql: Buffer) => ({ affectedRows: sizes.push(sql.length) });
    const { port } = await serve(record, { packetBytes: MEGABYTE, receivingBytes: MEGABYTE });
    const [holder, other, quick] = [await loggedIn(port), await connect(port), await connect(port)];
    holder.write(frame(0, Buffer.alloc(MEGABYTE, 3)).subarray(0, 1000));
    await quick.query('x');
    const waiting = other.query('x'.repeat(200_000));
    for (let count = 0; count < 20; count++) await quick.query('x');
    expect(new Set(sizes)).toEqual(new Set([1]));
    holder.destroy();
    await waiting;
    expect(sizes.at(-1)).toBe(200_000);
  });

  test('sent ahead leave other clients their turns', async () => {
    let served = 0;
    const { port } = await serve(async () => ({ affectedRows: served++ }));
    const [eager, other] = [await loggedIn(port), await connect(port)];
    eager.write(Buffer.concat(Array(10_000).fill(QUERY)));
    await other.query('x');
    expect(served).toBeLessThan(1000);
  });
});

describe('a client that stops', () => {
  test('reading loses its statement and its connection', async () => {
    const failure = Promise.withResolvers<object>();
    const failing = (reply: Reply) => sendEndlessRows(reply).catch(failure.resolve);
    const { port } = await serve((_, reply) => failing(reply).then(answerOk), { writeMs: 100 });
    (await loggedIn(port)).pause().write(QUERY);
    expect(await failure.promise).toMatchObject({ kind: 'interrupted' });
  });

  test('reading does not hold a statement that is killed', async () => {
    const [kill, started, ended] = [new AbortController(), Promise.withResolvers(), Promise.withResolvers<void>()];
    const { port } = await serve((_, reply) => {
      setImmediate(started.resolve);
      return sendEndlessRows(reply, kill.signal).finally(ended.resolve);
    });
    const socket = await loggedIn(port);
    socket.pause().write(Buffer.concat([QUERY, frame(0, Buffer.of(1))]));
    await started.promise;
    kill.abort(new QuernError('interrupted', 'Killed'));
    await ended.promise;
    expect(await errorsUntilClosed(socket.resume())).toEqual([1317]);
  });

  test('sending a file does not hold a statement that is killed, and can go on', async () => {
    const [kill, ended, file] = [new AbortController(), Promise.withResolvers<void>(), new PassThrough()];
    const { port } = await serve(async (_, reply) => {
      using _end = { [Symbol.dispose]: ended.resolve };
      for await (const _piece of reply.requestFile('a', kill.signal)) {
        setImmediate(() => kill.abort(new QuernError('interrupted', 'Killed')));
      }
      return {};
    });
    const connection = await connect(port, { infileStreamFactory: () => file });
    const load = connection.query('x');
    file.write('start');
    await ended.promise;
    file.end('rest');
    await expect(load).rejects.toMatchObject({ errno: 1317 });
    await connection.ping();
  });
});
