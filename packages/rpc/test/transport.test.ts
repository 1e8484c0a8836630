import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Server } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { makeCertificate } from '../../../test/support/certificate.ts';
import { dial, isRefusal, Link, listen } from '../src/index.ts';

const TOKEN = 'the token of this cluster';
const CALLER = { id: 'a-worker-with-a-long-name', address: '127.0.0.1:1' };

/** A node that answers every frame with itself. */
async function echoingNode() {
  const callers: string[] = [];
  const listener = await listen('Shuffle/Pull', { host: '127.0.0.1', port: 0 }, TOKEN, ({ id }, connection) => {
    callers.push(id);
    const link: Link = new Link({ onFrame: ({ query }) => link.send({ query }), onClose() {} });
    link.attach(connection);
  });
  onTestFinished(() => listener.close());
  return { ...listener, callers };
}

/** Gives the number that came back, or why the link closed. */
function call(port: number, token: string): Promise<number | Error> {
  return new Promise((resolve) => {
    const link = new Link({ onFrame: ({ query }) => resolve(query), onClose: resolve });
    onTestFinished(() => link.close(new Error('the test is over')));
    link.attach(dial('Shuffle/Pull', `127.0.0.1:${port}`, token, CALLER));
    link.send({ query: 7 });
  });
}

async function portOf(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

const outcomeOf = (answer: number | Error) =>
  answer instanceof Error ? (isRefusal(answer) ? 'refused' : 'unreachable') : 'answered';

test('neither the token nor what nodes say crosses the network in the clear', async () => {
  const node = await echoingNode();
  const seen: Buffer[] = [];
  const relay = createServer((socket) => {
    const onward = connect(node.port, '127.0.0.1');
    for (const end of [socket, onward]) end.on('data', (bytes) => seen.push(bytes)).on('error', () => end.destroy());
    socket.pipe(onward).pipe(socket);
  });
  expect(await call(await portOf(relay), TOKEN)).toBe(7);
  expect(node.callers).toEqual([CALLER.id]);
  for (const text of [TOKEN, CALLER.id, 'HTTP/2']) expect(Buffer.concat(seen).includes(text)).toBe(false);
});

test('another token is refused, which is not taken for an outage', async () => {
  const node = await echoingNode();
  expect(outcomeOf(await call(node.port, 'another'))).toBe('refused');
  expect(node.callers).toEqual([]);
  node.close();
  expect(outcomeOf(await call(node.port, TOKEN))).toBe('unreachable');
});

test('a server with a certificate in place of the key is told nothing', async () => {
  let receivedBytes = 0;
  const impostor = createTlsServer({ ...(await makeCertificate()), ALPNProtocols: ['h2'] }, (socket) => {
    socket.on('data', (bytes) => (receivedBytes += bytes.length)).on('error', () => socket.destroy());
  });
  expect(await call(await portOf(impostor), TOKEN)).toMatchObject({ message: expect.stringMatching(/certificate/) });
  expect(receivedBytes).toBe(0);
});

test('a caller without TLS is dropped', async () => {
  const node = await echoingNode();
  const socket = connect(node.port, '127.0.0.1').on('error', () => socket.destroy());
  socket.resume().write('PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n');
  await new Promise((resolve) => socket.on('close', resolve));
  expect(node.callers).toEqual([]);
});
