import type { Socket } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import { notSupported, QuernError } from '@quern/core';
import type { Admission, Visitor } from './admission.ts';
import { Channel, type ChannelSettings } from './channel.ts';
import type { ClientSession, Handler, Outcome } from './handler.ts';
import { logIn } from './handshake.ts';
import { connectionLost } from './packet-reader.ts';
import { CAPABILITY } from './protocol.ts';
import { type Peer, QueryReply } from './query-reply.ts';

const COMMAND = {
  quit: 0x01,
  initDatabase: 0x02,
  query: 0x03,
  kill: 0x0c,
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

function killStatementOf(packet: Buffer): Buffer {
  if (packet.length < 5) throw new QuernError('unknownCommand', 'The command to kill names no connection');
  return Buffer.from(`KILL ${packet.readUInt32LE(1)}`);
}

/** What all of a server's connections share. */
interface Shared extends ChannelSettings {
  readonly handler: Handler;
  readonly admission: Admission;
}

/** One client, from its greeting to its last command. */
export class Connection implements Visitor {
  readonly host: string;
  private readonly port: number;
  private readonly channel: Channel;
  private readonly shared: Shared;
  private session?: ClientSession;
  private runningQuery?: AbortController;
  private isAnswering = false;
  private isReleased = false;

  constructor(socket: Socket, shared: Shared) {
    this.host = socket.remoteAddress ?? '';
    this.port = socket.remotePort ?? 0;
    this.channel = new Channel(socket, shared);
    this.shared = shared;
    void this.channel.closed.then(() => this.runningQuery?.abort(connectionLost()));
  }

  /** Resolves when the socket is closed and no more work is being done for the client. Never rejects. */
  async serve(connectionId: number): Promise<void> {
    const { channel } = this;
    const { admission, limits } = this.shared;
    admission.arrive(this);
    try {
      const peer = await this.open(connectionId);
      while (!this.isReleased) {
        // Commands that were sent ahead would otherwise run one after another, with no turn for other clients.
        if (channel.hasInput) await setImmediate();
        const packet = await channel.read(limits.packetBytes, peer.session.timeouts.idleMs);
        if (packet[0] === COMMAND.quit || !channel.isOpen) break;
        this.isAnswering = true;
        await this.answer(peer, packet);
        this.isAnswering = false;
      }
      channel.close();
    } catch (error) {
      channel.hangUp(QuernError.from(error));
    }
    this.session?.close();
    await channel.closed;
    admission.leave(this);
  }

  turnAway(error: QuernError): void {
    this.channel.hangUp(error);
    this.channel.destroy();
  }

  /** Closes the connection as soon as it has no statement. */
  release(): void {
    this.isReleased = true;
    if (!this.isAnswering) this.channel.close();
  }

  disconnect(): void {
    this.channel.destroy();
  }

  private async open(connectionId: number): Promise<LoggedInPeer> {
    const { channel, host, port } = this;
    const { handler, admission, limits } = this.shared;
    // No password is worth checking when even an administrator would find no place.
    admission.requirePlace(true);
    const disconnect = () => this.disconnect();
    const timer = setTimeout(disconnect, limits.handshakeTimeoutMs);
    const login = logIn(channel, handler, connectionId, host).finally(() => clearTimeout(timer));
    const { user, database, capabilities, accountId, isAdministrator } = await login;
    const foundRows = (capabilities & CAPABILITY.foundRows) !== 0;
    const session = handler.openSession({
      accountId,
      connectionId,
      user,
      host,
      port,
      foundRows,
      tls: channel.tls,
      disconnect,
    });
    this.session = channel.session = session;
    if (database !== '') session.useDatabase(database);
    admission.admit(this, isAdministrator);
    channel.writeOk(session);
    channel.writer.send();
    return { channel, capabilities, session, packetLimitBytes: limits.packetBytes };
  }

  private async answer(peer: LoggedInPeer, packet: Buffer): Promise<void> {
    // The client expects no answer to these, not even an error.
    if (packet[0] === COMMAND.closeStatement || packet[0] === COMMAND.sendLongData) return;
    try {
      if (packet[0] === COMMAND.query) await this.query(peer, packet.subarray(1));
      else if (packet[0] === COMMAND.kill) await this.query(peer, killStatementOf(packet));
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
    let outcome: Outcome;
    try {
      outcome = await peer.session.query(sql, reply);
    } finally {
      if (reply.isUploading) await reply.skipUpload();
    }
    reply.finish(outcome);
    if (outcome.disconnects) this.isReleased = true;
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
