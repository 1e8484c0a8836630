// Clients of the scripted server, which last until the test ends.
import { once } from 'node:events';
import { connect as connectSocket, type Socket } from 'node:net';
import mysql, { type ConnectionOptions } from 'mysql2/promise';
import { onTestFinished } from 'vitest';

export async function connect(port: number, options: ConnectionOptions = {}) {
  const connection = await mysql.createConnection({
    host: '127.0.0.1',
    port,
    user: 'root',
    rowsAsArray: true,
    ...options,
  });
  connection.on('error', () => connection.destroy());
  onTestFinished(() => connection.destroy());
  return connection;
}

export function frame(sequence: number, payload: Uint8Array): Buffer {
  const header = Buffer.from([0, 0, 0, sequence]);
  header.writeUIntLE(payload.length, 0, 3);
  return Buffer.concat([header, payload]);
}

/** A socket that has read the greeting. */
export async function greeted(port: number, localAddress = '127.0.0.1'): Promise<Socket> {
  const socket = connectSocket({ port, host: '127.0.0.1', localAddress }).on('error', () => socket.destroy());
  onTestFinished(() => void socket.destroy());
  await once(socket, 'data');
  return socket;
}

/** The start of the answer to the greeting, which is the whole of a request for TLS. */
export function capabilitiesPart(extraCapabilities = 0): Buffer {
  const fixed = Buffer.alloc(32);
  fixed.writeUInt32LE(0x8200 | extraCapabilities);
  fixed[8] = 45;
  return fixed;
}

export const loginAsRoot = (extraCapabilities = 0): Buffer =>
  Buffer.concat([capabilitiesPart(extraCapabilities), Buffer.from('root\0\0')]);

export async function loggedIn(port: number, extraCapabilities = 0): Promise<Socket> {
  const socket = await greeted(port);
  socket.write(frame(1, loginAsRoot(extraCapabilities)));
  await once(socket, 'data');
  return socket;
}

/** The codes of the errors that the server sends from now until the socket closes. */
export async function errorsUntilClosed(socket: Socket): Promise<number[]> {
  const pieces: Buffer[] = [];
  await new Promise((resolve) => socket.on('data', (piece) => pieces.push(piece)).on('close', resolve));
  const bytes = Buffer.concat(pieces);
  const codes: number[] = [];
  for (let at = 0; at + 7 <= bytes.length; at += 4 + bytes.readUIntLE(at, 3)) {
    if (bytes[at + 4] === 0xff) codes.push(bytes.readUInt16LE(at + 5));
  }
  return codes;
}
