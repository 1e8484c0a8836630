import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { Admission } from './admission.ts';
import { Connection } from './connection.ts';
import type { Handler } from './handler.ts';
import type { Limits } from './limits.ts';
import { ReceivingRoom } from './receiving-room.ts';
import { statementSpace } from './statements.ts';
import { type ServerTls, TlsOffer } from './tls.ts';

export interface MysqlServer {
  readonly port: number;
  /** Takes no more clients, and closes each connection once it has no statement. Resolves when none is left. */
  drain(): Promise<void>;
  /** Drops every connection, and resolves once their statements have stopped. */
  close(): Promise<void>;
}

/** After this much silence, TCP starts to ask whether the client's machine is still there. */
const KEEP_ALIVE_MS = 60_000;

export async function listen(
  handler: Handler,
  address: { host: string; port: number },
  limits: Limits,
  tls?: ServerTls,
): Promise<MysqlServer> {
  const shared = {
    handler,
    limits,
    admission: new Admission(limits.connections),
    room: new ReceivingRoom(limits.receivingBytes),
    statementSpace: statementSpace(limits, handler.tempDir),
    tlsOffer: tls && new TlsOffer(tls),
  };
  const conversations = new Map<Connection, Promise<unknown>>();
  let lastConnectionId = 0;

  const server = createServer({ noDelay: true, keepAlive: true, keepAliveInitialDelay: KEEP_ALIVE_MS }, (socket) => {
    lastConnectionId = (lastConnectionId % 0xffff_ffff) + 1;
    const connection = new Connection(socket, shared);
    const conversation = connection.serve(lastConnectionId).then(() => conversations.delete(connection));
    conversations.set(connection, conversation);
  });
  // A pool that opens all its connections at once would overflow the default backlog, and wait a second to try again.
  await once(server.listen({ ...address, backlog: limits.connections }), 'listening');

  async function stop(end: (connection: Connection) => void): Promise<void> {
    server.close();
    for (const connection of conversations.keys()) end(connection);
    await Promise.all(conversations.values());
  }

  return {
    port: (server.address() as AddressInfo).port,
    drain: () => stop((connection) => connection.release()),
    close: () => stop((connection) => connection.disconnect()),
  };
}
