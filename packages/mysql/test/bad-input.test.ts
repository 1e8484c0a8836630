import { once } from 'node:events';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { damaged, PROPERTY_SCALE, runs } from '../../../test/support/bad-input.ts';
import { connect, errorsUntilClosed, frame, greeted, loggedIn, loginAsRoot } from './clients.ts';
import { serve } from './scripted-server.ts';

const INTERNAL_ERROR = 1105;
const LIMITS = { readMs: 5, idleMs: 5, packetBytes: 1 << 18 };
const timeout = 30_000 * PROPERTY_SCALE;

const anyBytes = fc.uint8Array({ maxLength: 80, size: 'max' });
const inFrame = (payload: fc.Arbitrary<Uint8Array>) =>
  fc.tuple(fc.nat(255), payload).map(([sequence, bytes]) => frame(sequence, bytes));

const startServer = () =>
  serve(async (sql, reply) => {
    if (sql[0] % 2 === 0) for await (const _piece of reply.requestFile('a')) if (sql[0] % 4 === 0) break;
    return {};
  }, LIMITS);

test('any answer to the greeting ends in a login or a coded error', { timeout }, async () => {
  const { port } = await startServer();
  const withDatabaseAndMethod = (method: string) =>
    Buffer.concat([loginAsRoot((1 << 3) | (1 << 19)), Buffer.from(`shop\0${method}\0`)]);
  const logins = [loginAsRoot(), ...['caching_sha2_password', 'mysql_native_password'].map(withDatabaseAndMethod)];
  const response = inFrame(fc.oneof(anyBytes, ...logins.map(damaged)));
  const property = fc.asyncProperty(response, fc.array(inFrame(anyBytes), { minLength: 3 }), async (first, rest) => {
    const socket = await greeted(port);
    socket.write(Buffer.concat([first, ...rest]));
    expect(await errorsUntilClosed(socket)).not.toContain(INTERNAL_ERROR);
  });
  await fc.assert(property, runs(100));
});

test('any bytes after the login end in answers or coded errors', { timeout }, async () => {
  const { port } = await startServer();
  const command = fc
    .tuple(fc.oneof(fc.constant(3), fc.nat(32)), anyBytes)
    .map(([first, rest]) => Buffer.of(first, ...rest));
  const part = fc.oneof({ arbitrary: inFrame(command), weight: 6 }, inFrame(fc.constant(Buffer.of())), anyBytes);
  const property = fc.asyncProperty(fc.array(part), async (parts) => {
    const socket = await greeted(port);
    socket.write(Buffer.concat([frame(1, loginAsRoot(1 << 7)), ...parts]));
    expect(await errorsUntilClosed(socket)).not.toContain(INTERNAL_ERROR);
  });
  await fc.assert(property, runs(60));
});

test('a packet is the same however it is cut', { timeout }, async () => {
  const received: Buffer[] = [];
  const { port } = await serve(async (sql) => ({ affectedRows: received.push(sql) }));
  const socket = (await loggedIn(port)).setNoDelay();
  const property = fc.asyncProperty(fc.nat(300_000), fc.array(fc.nat(70_000)), async (length, cuts) => {
    const sql = Buffer.alloc(length, 'abcdefg');
    let rest = frame(0, Buffer.concat([Buffer.of(3), sql]));
    const answered = once(socket, 'data');
    for (const cut of [...cuts, rest.length]) {
      await new Promise((resolve) => socket.write(rest.subarray(0, cut), () => setImmediate(resolve)));
      rest = rest.subarray(cut);
    }
    await answered;
    expect(received.pop()?.equals(sql)).toBe(true);
  });
  await fc.assert(property, runs(30));
  await (await connect(port)).ping();
});
