// Who may reach a node.
import { createHmac, randomBytes } from 'node:crypto';
import { lookup } from 'node:dns/promises';
import { BlockList } from 'node:net';
import { openStore, type StoreLocation } from '@quern/storage';

const CLUSTER_KEY = 'cluster-key';
const CLUSTER_KEY_BYTES = 32;

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

/** `credentials` maps each flag that must be given beyond loopback to its value. */
export async function refuseOpenAccess(host: string, credentials: Record<string, string | undefined>): Promise<void> {
  const addresses = await lookup(host, { all: true });
  if (addresses.every(({ address, family }) => LOOPBACK.check(address, family === 6 ? 'ipv6' : 'ipv4'))) return;
  const missing = Object.keys(credentials).filter((flag) => credentials[flag] === undefined);
  if (missing.length > 0) throw new Error(`Listening on ${host}, beyond loopback, needs ${missing.join(' and ')}`);
}

/**
 * What nodes show each other: the secret, mixed with a random key in the store. So nodes authenticate even where
 * no secret is given, and a worker on the wrong store is turned away before it writes segments that nobody can read.
 */
export async function clusterToken(location: StoreLocation, secret = ''): Promise<string> {
  const store = openStore(location);
  // Even a write that finds the key taken needs room, and a node must start on a full disk.
  if (!(await store.read(CLUSTER_KEY))) await store.create(CLUSTER_KEY, [randomBytes(CLUSTER_KEY_BYTES)]);
  const key = await store.read(CLUSTER_KEY);
  if (!key) throw new Error(`The store has lost '${CLUSTER_KEY}'`);
  return createHmac('sha256', key).update(secret).digest('hex');
}
