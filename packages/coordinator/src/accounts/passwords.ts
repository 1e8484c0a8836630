// The forms in which passwords are stored.
import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import { type AuthMethod, CACHING_SHA2_PASSWORD, NATIVE_PASSWORD, QuernError } from '@quern/core';
import { digestOf } from '@quern/mysql';

const SALT_BYTES = 16;
const KEY_BYTES = 32;
const SCRYPT_COST = { N: 2 ** 14, r: 8, p: 1 };

const HASH_FORMS: Readonly<Record<AuthMethod, RegExp>> = {
  [NATIVE_PASSWORD]: /^\*[\dA-F]{40}$/,
  [CACHING_SHA2_PASSWORD]: /^\$scrypt\$[\da-f]{32}\$[\da-f]{64}$/,
};

const MAX_WAITING_DERIVATIONS = 128;

let lastDerivation: Promise<unknown> = Promise.resolve();
let waitingDerivations = 0;

/** One at a time, or a flood of logins would take all of the threads on which commits are written. */
function derive(password: string | Buffer, salt: Buffer): Promise<Buffer> {
  if (waitingDerivations >= MAX_WAITING_DERIVATIONS) {
    throw new QuernError('tooManyConnections', 'Too many passwords are waiting to be checked; try again');
  }
  waitingDerivations++;
  const start = () =>
    new Promise<Buffer>((resolve, reject) =>
      scrypt(password, salt, KEY_BYTES, SCRYPT_COST, (error, key) => (error ? reject(error) : resolve(key))),
    );
  const key = lastDerivation.then(start, start).finally(() => waitingDerivations--);
  lastDerivation = key;
  return key;
}

export async function slowHashOf(password: string): Promise<string> {
  const salt = randomBytes(SALT_BYTES);
  return `$scrypt$${salt.toString('hex')}$${(await derive(password, salt)).toString('hex')}`;
}

export async function matchesSlowHash(password: string | Buffer, hash: string): Promise<boolean> {
  const [salt, key] = hash.split('$').slice(2);
  return timingSafeEqual(await derive(password, Buffer.from(salt, 'hex')), Buffer.from(key, 'hex'));
}

/** The older method never shows the server a password, so it must keep the very digest that the protocol uses. */
export async function hashOf(password: string, method: AuthMethod): Promise<string> {
  if (password === '') return '';
  if (method === CACHING_SHA2_PASSWORD) return slowHashOf(password);
  return `*${digestOf(password, method).toString('hex').toUpperCase()}`;
}

export const nativeDigestIn = (hash: string): Buffer => Buffer.from(hash.slice(1), 'hex');

export function checkedHash(hash: string, method: AuthMethod): string {
  if (hash === '' || HASH_FORMS[method].test(hash)) return hash;
  const advice = "give one that Quern's SHOW CREATE USER printed, or the password itself after BY";
  throw new QuernError('badPasswordHash', `The password hash doesn't have the expected format: ${advice}`);
}
