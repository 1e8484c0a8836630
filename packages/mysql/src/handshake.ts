// The opening of a connection: the server's greeting, the client's answer, and the check of its password.
import { randomBytes } from 'node:crypto';
import { notSupported, QuernError } from '@quern/core';
import {
  type AuthMethod,
  CACHING_SHA2_PASSWORD,
  isEmptyProof,
  NATIVE_PASSWORD,
  provesPassword,
} from './authentication.ts';
import type { Channel } from './channel.ts';
import type { Handler } from './handler.ts';
import { LOGIN_PACKET_BYTES } from './limits.ts';
import { CAPABILITY, MARKER, STATUS_AUTOCOMMIT } from './protocol.ts';

const PROTOCOL_VERSION = 10;
const SERVER_CAPABILITIES = Object.values(CAPABILITY).reduce((all, flag) => all | flag);
const REQUIRED_CAPABILITIES = CAPABILITY.protocol41 | CAPABILITY.secureConnection;
/** The greeting has one byte for a collation, so it names the nearest one that fits. */
const UTF8MB4_BIN = 46;
const FIXED_RESPONSE_BYTES = 32;
const FAST_AUTH_SUCCEEDED = 3;

/**
 * Inclusive ranges of the collation numbers with which a client may open: those of UTF-8, then binary, ASCII and
 * latin1. C clients name latin1 whenever no locale is set, and pass bytes through unchanged.
 */
const ACCEPTED_COLLATIONS = [
  [33, 33],
  [45, 46],
  [76, 76],
  [83, 83],
  [192, 247],
  [255, 255],
  [63, 63],
  [11, 11],
  [8, 8],
];

export interface Login {
  /** Those that both sides have. */
  readonly capabilities: number;
  readonly user: string;
  readonly database: string;
}

interface Response extends Login {
  readonly proof: Buffer;
  readonly method: string;
}

function sendGreeting(
  { writer, tlsCapability }: Channel,
  serverVersion: string,
  connectionId: number,
  nonce: string,
): void {
  writer.begin().integer(PROTOCOL_VERSION, 1).terminatedText(serverVersion).integer(connectionId, 4);
  writer
    .terminatedText(nonce.slice(0, 8))
    .integer((SERVER_CAPABILITIES | tlsCapability) & 0xffff, 2)
    .integer(UTF8MB4_BIN, 1);
  writer
    .integer(STATUS_AUTOCOMMIT, 2)
    .integer(SERVER_CAPABILITIES >>> 16, 2)
    .integer(nonce.length + 1, 1);
  writer.text('\0'.repeat(10)).terminatedText(nonce.slice(8)).terminatedText(NATIVE_PASSWORD).end();
  writer.send();
}

function parseResponse(packet: Buffer): Response {
  const malformed = () => new QuernError('badHandshake', 'Bad handshake');
  if (packet.length < FIXED_RESPONSE_BYTES) throw malformed();
  const wanted = packet.readUInt32LE(0);
  if ((wanted & REQUIRED_CAPABILITIES) !== REQUIRED_CAPABILITIES) throw malformed();
  const collation = packet[8];
  if (!ACCEPTED_COLLATIONS.some(([first, last]) => collation >= first && collation <= last)) {
    throw notSupported(`the client's character set (collation number ${collation}): connect with utf8mb4`);
  }

  let at = FIXED_RESPONSE_BYTES;
  const terminatedText = (): string => {
    const start = at;
    const terminator = packet.indexOf(0, start);
    at = terminator < 0 ? packet.length : terminator + 1;
    return packet.toString('utf8', start, terminator < 0 ? at : terminator);
  };
  const user = terminatedText();
  if (at >= packet.length || at + 1 + packet[at] > packet.length) throw malformed();
  const proof = packet.subarray(at + 1, at + 1 + packet[at]);
  at += 1 + proof.length;
  const capabilities = wanted & SERVER_CAPABILITIES;
  const database = capabilities & CAPABILITY.connectWithDatabase ? terminatedText() : '';
  const method = capabilities & CAPABILITY.pluginAuth ? terminatedText() : NATIVE_PASSWORD;
  return { capabilities, user, database, proof, method };
}

function askForProof(channel: Channel, method: AuthMethod, nonce: string): Promise<Buffer> {
  channel.writer.begin().integer(MARKER.authSwitch, 1).terminatedText(method).terminatedText(nonce).end();
  channel.writer.send();
  return channel.read(LOGIN_PACKET_BYTES);
}

/** Leaves the closing OK to the caller. */
export async function logIn(channel: Channel, handler: Handler, connectionId: number, host: string): Promise<Login> {
  // Twenty printable characters, since some clients read the nonce as a C string.
  const nonce = randomBytes(15).toString('base64');
  sendGreeting(channel, handler.serverVersion, connectionId, nonce);
  const response = parseResponse(await channel.readHandshakeResponse());

  // A client that prefers another method than the greeting's has not used the nonce yet.
  const method = response.method === CACHING_SHA2_PASSWORD ? CACHING_SHA2_PASSWORD : NATIVE_PASSWORD;
  const proof = response.method === NATIVE_PASSWORD ? response.proof : await askForProof(channel, method, nonce);
  const password = handler.passwordOf(response.user);
  if (password === undefined || !provesPassword(proof, method, password, nonce)) {
    const usingPassword = isEmptyProof(proof) ? 'NO' : 'YES';
    throw new QuernError(
      'accessDenied',
      `Access denied for user '${response.user}'@'${host}' (using password: ${usingPassword})`,
    );
  }
  if (method === CACHING_SHA2_PASSWORD && password !== '') {
    channel.writer.begin().integer(MARKER.moreAuthData, 1).integer(FAST_AUTH_SUCCEEDED, 1).end();
    channel.writer.send();
  }
  return response;
}
