import type { Socket } from 'node:net';
import { notSupported, QuernError } from '@quern/core';
import { Channel } from './channel.ts';
import type { ClientSession, Handler } from './handler.ts';
import { logIn } from './handshake.ts';
import type { Limits } from './limits.ts';
import { connectionLost } from './packet-reader.ts';
import { CAPABILITY } from './protocol.ts';
import { type Peer, QueryReply } from './query-reply.ts';

const COMMAND = {
  quit: 0x01,
  initDatabase: 0x02,
  query: 0x03,
  ping: 0x0e,
  prepare: 0x16,
  execute: 0x17,
  sendLongData: 0x18,
  closeStatement: 0x19,
  resetConnection: 0x1f,
};

interface LoggedInPeer extends Peer {
  readonly session: ClientSession;
}

/** One client, from its greeting to its last command. */
export class Connection {
  private readonly socket: Socket;
  private readonly channel: Channel;
  private readonly limits: Limits;
  private session?: ClientSession;
  private runningQuery?: AbortController;
  private isReleased = false;

  constructor(socket: Socket, limits: Limits) {
    this.socket = socket;
    this.channel = new Channel(socket);
    this.limits = limits;
    const stopQuery = () => this.runningQuery?.abort(connectionLost());
    // A client that has stopped sending has gone, even if replies that it will never read are still queued.
    socket
      .on('end', () => socket.destroy())
      .on('error', stopQuery)
      .on('close', stopQuery);
  }

  /** Resolves when no more work is being done for the client. Never rejects. */
  async serve(handler: Handler, connectionId: number): Promise<void> {
    try {
      const peer = await this.open(handler, connectionId);
      while (!this.isReleased) {
        const packet = await this.channel.read(this.limits.packetBytes);
        if (packet[0] === COMMAND.quit || !this.socket.writable) break;
        await this.answer(peer, packet);
      }
      this.socket.destroySoon();
    } catch (error) {
      this.refuse(QuernError.from(error));
    }
    this.session?.close();
  }

  refuse(error: QuernError): void {
    this.channel.hangUp(error, this.limits.handshakeTimeoutMs);
  }

  private async open(handler: Handler, connectionId: number): Promise<LoggedInPeer> {
    const { channel, limits, socket } = this;
    const host = socket.remoteAddress ?? '';
    const timer = setTimeout(() => socket.destroy(), limits.handshakeTimeoutMs);
    const login = logIn(channel, handler, connectionId, host).finally(() => clearTimeout(timer));
    const { user, database, capabilities } = await login;
    const foundRows = (capabilities & CAPABILITY.foundRows) !== 0;
    const session = handler.openSession({ connectionId, user, host, foundRows });
    this.session = session;
    if (database !== '') session.useDatabase(database);
    channel.writeOk(session);
    channel.writer.send();
    return { channel, capabilities, session, packetLimitBytes: limits.packetBytes };
  }

  private async answer(peer: LoggedInPeer, packet: Buffer): Promise<void> {
    // The client expects no answer to these, not even an error.
    if (packet[0] === COMMAND.closeStatement || packet[0] === COMMAND.sendLongData) return;
    try {
      if (packet[0] === COMMAND.query) await this.query(peer, packet.subarray(1));
      else this.runSimpleCommand(peer.session, packet);
    } catch (error) {
      if (this.channel.broken) throw error;
      this.channel.writeError(QuernError.from(error));
    }
    this.runningQuery = undefined;
    // Waiting here bounds what a client that sends commands without reading their answers can make the server hold.
    if (!this.channel.writer.send()) await this.channel.drained();
  }

  private async query(peer: LoggedInPeer, sql: Buffer): Promise<void> {
    this.runningQuery = new AbortController();
    const reply = new QueryReply(peer, this.runningQuery.signal);
    const outcome = await peer.session.query(sql, reply);
    reply.finish(outcome);
    this.isReleased = outcome.disconnects === true;
  }

  private runSimpleCommand(session: ClientSession, packet: Buffer): void {
    switch (packet[0]) {
      case COMMAND.ping:
        break;
      case COMMAND.initDatabase:
        session.useDatabase(packet.toString('utf8', 1));
        break;
      case COMMAND.resetConnection:
        session.reset();
        break;
      case COMMAND.prepare:
      case COMMAND.execute:
        throw notSupported('prepared statements: send the statement as text');
      default:
        throw new QuernError('unknownCommand', 'Unknown command');
    }
    this.channel.writeOk(session);
  }
}
