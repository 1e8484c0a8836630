// The opening of a connection: the server's greeting, the client's answer, and the check of its password.
import { randomBytes } from 'node:crypto';
import { NATIVE_PASSWORD, notSupported, QuernError } from '@quern/core';
import { authenticate } from './authentication.ts';
import type { Channel } from './channel.ts';
import type { Handler, Identity } from './handler.ts';
import { CAPABILITY, STATUS_AUTOCOMMIT } from './protocol.ts';

const PROTOCOL_VERSION = 10;
const SERVER_CAPABILITIES = Object.values(CAPABILITY).reduce((all, flag) => all | flag);
const REQUIRED_CAPABILITIES = CAPABILITY.protocol41 | CAPABILITY.secureConnection;
/** The greeting has one byte for a collation, so it names the nearest one that fits. */
const UTF8MB4_BIN = 46;
const FIXED_RESPONSE_BYTES = 32;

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

interface Request {
  /** Those that both sides have. */
  readonly capabilities: number;
  readonly user: string;
  readonly database: string;
}

export type Login = Request & Identity;

interface Response extends Request {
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

/** Leaves the closing OK to the caller. */
export async function logIn(channel: Channel, handler: Handler, connectionId: number, host: string): Promise<Login> {
  // Twenty printable characters, since some clients read the nonce as a C string.
  const nonce = randomBytes(15).toString('base64');
  sendGreeting(channel, handler.serverVersion, connectionId, nonce);
  const response = parseResponse(await channel.readHandshakeResponse());
  const applicant = { user: response.user, host, isSecure: channel.tls !== undefined };
  const identity = await authenticate(channel, applicant, handler.credentialsOf(applicant), { ...response, nonce });
  return { ...response, ...identity };
}
