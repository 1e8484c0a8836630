// The opening of a connection: the server's greeting, the client's answer, and the check of its password.
import { randomBytes } from 'node:crypto';
import { NATIVE_PASSWORD, notSupported, QuernError } from '@quern/core';
import { authenticate } from './authentication.ts';
import type { Channel } from './channel.ts';
import { Fields } from './fields.ts';
import type { Handler, Identity } from './handler.ts';
import { LOGIN_PACKET_BYTES } from './limits.ts';
import { CAPABILITY, STATUS } from './protocol.ts';

const PROTOCOL_VERSION = 10;
const SERVER_CAPABILITIES = Object.values(CAPABILITY).reduce((all, flag) => all | flag);
const REQUIRED_CAPABILITIES = CAPABILITY.protocol41 | CAPABILITY.secureConnection;
/** The greeting has one byte for a collation, so it names the nearest one that fits. */
const UTF8MB4_BIN = 46;
const FIXED_RESPONSE_BYTES = 32;

/** Inclusive ranges of the collation numbers of UTF-8, then binary, for which text is sent as it is held. */
const UTF8_COLLATIONS = [
  [33, 33],
  [45, 46],
  [76, 76],
  [83, 83],
  [192, 247],
  [255, 255],
  [63, 63],
];
/** C clients name latin1 whenever no locale is set. The last two are those of ASCII. */
const LATIN1_COLLATIONS = [5, 8, 15, 31, 47, 48, 49, 94, 11, 65];

interface Request {
  /** Those that both sides have. */
  readonly capabilities: number;
  readonly user: string;
  readonly database: string;
  readonly isLatin1: boolean;
}

export type Login = Request & Identity & { readonly nonce: string };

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
    .integer(STATUS.autocommit, 2)
    .integer(SERVER_CAPABILITIES >>> 16, 2)
    .integer(nonce.length + 1, 1);
  writer.text('\0'.repeat(10)).terminatedText(nonce.slice(8)).terminatedText(NATIVE_PASSWORD).end();
  writer.send();
}

const malformed = (): QuernError => new QuernError('badHandshake', 'Bad handshake');

function namesLatin1(collation: number): boolean {
  if (UTF8_COLLATIONS.some(([first, last]) => collation >= first && collation <= last)) return false;
  if (LATIN1_COLLATIONS.includes(collation)) return true;
  throw notSupported(`the client's character set (collation number ${collation}): connect with utf8mb4`);
}

const methodOf = (fields: Fields, capabilities: number): string =>
  (capabilities & CAPABILITY.pluginAuth && fields.terminatedText()) || NATIVE_PASSWORD;

function parseResponse(packet: Buffer): Response {
  const fields = new Fields(packet, malformed);
  const fixed = fields.bytes(FIXED_RESPONSE_BYTES);
  const capabilities = fixed.readUInt32LE(0) & SERVER_CAPABILITIES;
  if ((capabilities & REQUIRED_CAPABILITIES) !== REQUIRED_CAPABILITIES) throw malformed();
  const isLatin1 = namesLatin1(fixed[8]);
  const user = fields.terminatedText();
  const proof = fields.bytes(fields.integer(1));
  const database = capabilities & CAPABILITY.connectWithDatabase ? fields.terminatedText() : '';
  return { capabilities, user, database, isLatin1, proof, method: methodOf(fields, capabilities) };
}

function parseChange(packet: Buffer, { capabilities, isLatin1: wasLatin1 }: Login): Response {
  const fields = new Fields(packet.subarray(1), malformed);
  const user = fields.terminatedText();
  const proof = fields.bytes(fields.integer(1));
  const database = fields.terminatedText();
  const collation = fields.isAtEnd ? 0 : fields.integer(2);
  const isLatin1 = collation === 0 ? wasLatin1 : namesLatin1(collation);
  return { capabilities, user, database, isLatin1, proof, method: methodOf(fields, capabilities) };
}

async function check(
  channel: Channel,
  handler: Handler,
  response: Response,
  host: string,
  nonce: string,
): Promise<Login> {
  const { proof, method, ...request } = response;
  const applicant = { user: request.user, host, isSecure: channel.tls !== undefined };
  const identity = await authenticate(channel, applicant, handler.credentialsOf(applicant), { proof, method, nonce });
  return { ...request, ...identity, nonce };
}

/** As `logIn`, for COM_CHANGE_USER. Clients make their proof from the greeting's nonce. */
export async function logInAgain(
  channel: Channel,
  handler: Handler,
  packet: Buffer,
  earlier: Login,
  host: string,
): Promise<Login> {
  if (packet.length > LOGIN_PACKET_BYTES) throw malformed();
  return check(channel, handler, parseChange(packet, earlier), host, earlier.nonce);
}

/** Leaves the closing OK to the caller. */
export async function logIn(channel: Channel, handler: Handler, connectionId: number, host: string): Promise<Login> {
  // Twenty printable characters, since some clients read the nonce as a C string.
  const nonce = randomBytes(15).toString('base64');
  sendGreeting(channel, handler.serverVersion, connectionId, nonce);
  return check(channel, handler, parseResponse(await channel.readHandshakeResponse()), host, nonce);
}
