// The exchanges by which a client proves that it knows a password.
import { constants, generateKeyPair, hash, type KeyObject, privateDecrypt, timingSafeEqual } from 'node:crypto';
import { promisify } from 'node:util';
import { type AuthMethod, CACHING_SHA2_PASSWORD, NATIVE_PASSWORD, QuernError } from '@quern/core';
import type { Channel } from './channel.ts';
import type { Applicant, Credentials, Identity } from './handler.ts';
import { LOGIN_PACKET_BYTES } from './limits.ts';
import { MARKER } from './protocol.ts';

const WANTS_PUBLIC_KEY = 2;
const FAST_AUTH_SUCCEEDED = 3;
const NEEDS_PASSWORD = 4;
const RSA_KEY_BITS = 2048;

/** What the client answered to the greeting. */
export interface Offer {
  readonly method: string;
  readonly proof: Buffer;
  readonly nonce: string;
}

const hashed = (method: AuthMethod, bytes: string | Uint8Array): Buffer =>
  hash(method === NATIVE_PASSWORD ? 'sha1' : 'sha256', bytes, 'buffer');

/** All that the server needs in order to check a proof, and not enough to make one. */
export const digestOf = (password: string | Buffer, method: AuthMethod): Buffer =>
  hashed(method, hashed(method, password));

export const accessDenied = ({ user, host }: Applicant, usesPassword: boolean): QuernError =>
  new QuernError(
    'accessDenied',
    `Access denied for user '${user}'@'${host}' (using password: ${usesPassword ? 'YES' : 'NO'})`,
  );

const masked = (bytes: Buffer, mask: Buffer): Buffer =>
  Buffer.from(bytes.map((byte, index) => byte ^ mask[index % mask.length]));

/** A proof is the password's hash, masked by a hash of its digest and the nonce. */
function provesDigest(proof: Buffer, method: AuthMethod, digest: Buffer, nonce: Buffer): boolean {
  const mask = hashed(method, Buffer.concat(method === NATIVE_PASSWORD ? [nonce, digest] : [digest, nonce]));
  return proof.length === mask.length && timingSafeEqual(hashed(method, masked(proof, mask)), digest);
}

function sendStatus({ writer }: Channel, status: number): void {
  writer.begin().integer(MARKER.moreAuthData, 1).integer(status, 1).end();
  writer.send();
}

function askForProof(channel: Channel, method: AuthMethod, nonce: string): Promise<Buffer> {
  channel.writer.begin().integer(MARKER.authSwitch, 1).terminatedText(method).terminatedText(nonce).end();
  channel.writer.send();
  return channel.read(LOGIN_PACKET_BYTES);
}

let keyPair: Promise<{ publicKey: KeyObject; privateKey: KeyObject }> | undefined;

/** Gives nothing if the client did not encrypt it with this process's key. */
async function receiveEncrypted(channel: Channel, nonce: Buffer): Promise<Buffer | undefined> {
  keyPair ??= promisify(generateKeyPair)('rsa', { modulusLength: RSA_KEY_BITS });
  const { publicKey, privateKey: key } = await keyPair;
  const pem = publicKey.export({ type: 'spki', format: 'pem' }).toString();
  channel.writer.begin().integer(MARKER.moreAuthData, 1).text(pem).end();
  channel.writer.send();
  const encrypted = await channel.read(LOGIN_PACKET_BYTES);
  try {
    return masked(privateDecrypt({ key, padding: constants.RSA_PKCS1_OAEP_PADDING }, encrypted), nonce);
  } catch {
    return undefined;
  }
}

/**
 * The full exchange of caching_sha2_password, in which the password itself comes. The client asks for a key unless it
 * trusts the connection, as all do with TLS and MariaDB's also does on loopback.
 */
async function sendsPassword(channel: Channel, { matches }: Credentials, nonce: Buffer): Promise<boolean> {
  sendStatus(channel, NEEDS_PASSWORD);
  const packet = await channel.read(LOGIN_PACKET_BYTES);
  const wantsKey = packet.length === 1 && packet[0] === WANTS_PUBLIC_KEY;
  const terminated = wantsKey ? await receiveEncrypted(channel, nonce) : packet;
  return terminated?.at(-1) === 0 && matches(terminated.subarray(0, -1));
}

/** The newest clients lack the older method, so the newer also serves its accounts where that asks nothing of them. */
function methodFor({ method, hasPassword, digests }: Credentials, preferred: string, isSecure: boolean): AuthMethod {
  const isEasy = isSecure || !hasPassword || digests[CACHING_SHA2_PASSWORD] !== undefined;
  return preferred === CACHING_SHA2_PASSWORD && isEasy ? CACHING_SHA2_PASSWORD : method;
}

export async function authenticate(
  channel: Channel,
  applicant: Applicant,
  credentials: Credentials,
  offer: Offer,
): Promise<Identity> {
  const method = methodFor(credentials, offer.method, applicant.isSecure);
  // A client that prefers another method than the greeting's has not used the nonce yet.
  const isAnswered = method === NATIVE_PASSWORD && offer.method === method;
  const proof = isAnswered ? offer.proof : await askForProof(channel, method, offer.nonce);
  // A client without a password sends nothing, or one zero byte.
  const usesPassword = proof.length > 1 || (proof.length === 1 && proof[0] !== 0);
  const digest = credentials.digests[method];
  const nonce = Buffer.from(offer.nonce);

  let isProven: boolean;
  if (!usesPassword || !credentials.hasPassword) isProven = usesPassword === credentials.hasPassword;
  else if (digest) isProven = provesDigest(proof, method, digest, nonce);
  else isProven = await sendsPassword(channel, credentials, nonce);
  const identity = isProven && credentials.admit();
  if (!identity) throw accessDenied(applicant, usesPassword);
  if (method === CACHING_SHA2_PASSWORD && digest) sendStatus(channel, FAST_AUTH_SUCCEEDED);
  return identity;
}
