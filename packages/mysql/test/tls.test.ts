import { once } from 'node:events';
import { connect as connectTls } from 'node:tls';
import { TEXT } from '@quern/core';
import type { RowDataPacket } from 'mysql2';
import { expect, test } from 'vitest';
import { makeCertificate } from '../../../test/support/certificate.ts';
import { capabilitiesPart, connect, errorsUntilClosed, frame, greeted, loginAsRoot } from './clients.ts';
import { PASSWORDS, sendTable, serve } from './scripted-server.ts';

const WANTS_TLS = 1 << 11;
const TLS_REQUEST = frame(1, capabilitiesPart(WANTS_TLS));
const pair = await makeCertificate();
const ssl = { ca: pair.cert };

async function serveEchoes(isRequired = false, handshakeTimeoutMs = 60_000) {
  const statements: Buffer[] = [];
  const server = await serve(
    (sql, reply) => {
      statements.push(sql);
      return sendTable(reply, [TEXT], [[sql]]);
    },
    { handshakeTimeoutMs },
    { ...pair, isRequired },
  );
  return { ...server, statements };
}

test('a client logs in and queries with TLS or without', async () => {
  const { port } = await serveEchoes();
  const sql = 'x'.repeat(3_000_000);
  for (const options of [{}, { ssl }]) {
    const connection = await connect(port, { ...options, user: 'ann', password: PASSWORDS.ann });
    expect((await connection.query<RowDataPacket[]>(sql))[0][0][0] === sql).toBe(true);
  }
  await expect(connect(port, { ssl, user: 'ann', password: 'x' })).rejects.toMatchObject({ errno: 1045 });
});

test('where TLS is required, others are refused', async () => {
  const { port } = await serveEchoes(true);
  await expect(connect(port)).rejects.toMatchObject({ errno: 3159 });
  await (await connect(port, { ssl })).ping();
});

test('a request for TLS that was not offered is refused', async () => {
  const socket = await greeted((await serve(async () => ({}))).port);
  socket.write(TLS_REQUEST);
  expect(await errorsUntilClosed(socket)).toEqual([1043]);
});

test('plain bytes after the request are not taken for encrypted ones', async () => {
  const { port, statements } = await serveEchoes(true);
  const socket = await greeted(port);
  socket.write(Buffer.concat([TLS_REQUEST, frame(2, loginAsRoot(WANTS_TLS)), frame(0, Buffer.from('\x03x'))]));
  await errorsUntilClosed(socket);
  expect(statements).toEqual([]);
});

test('a handshake that never comes is limited in time', async () => {
  const socket = await greeted((await serveEchoes(false, 100)).port);
  socket.write(TLS_REQUEST);
  expect(await errorsUntilClosed(socket)).toEqual([]);
});

test('a damaged record ends the connection', async () => {
  const { port, statements } = await serveEchoes();
  const socket = await greeted(port);
  socket.write(TLS_REQUEST);
  const secure = connectTls({ socket, ...ssl, servername: 'localhost' }).on('error', () => {});
  secure.write(frame(2, loginAsRoot(WANTS_TLS)));
  expect((await once(secure, 'data'))[0][4]).toBe(0);
  socket.write(Buffer.concat([Buffer.of(0x17, 3, 3, 0, 32), Buffer.alloc(32)]));
  await errorsUntilClosed(secure);
  expect(statements).toEqual([]);
});
