// The host of an account: a pattern of client addresses. Names are never looked up, since DNS proves nothing.
import { BlockList, isIP } from 'node:net';
import { type AccountName, notSupported } from '@quern/core';

interface HostPattern {
  /** Of the patterns that match an address, the one with the most decides the account. */
  readonly specificity: number;
  matches(address: string): boolean;
}

/** More would let one pattern make every login slow. */
const MAX_PERCENT_SIGNS = 4;
const ADDRESS_WITH_WILDCARDS = /^(?:[\d.%_]+|[\da-f.%_]*:[\da-f:.%_]*)$/;
const SPECIFICITY = { address: 3000, localhost: 2000, network: 1000 };

const familyOf = (address: string) => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

export const isLoopbackAddress = (address: string): boolean => LOOPBACK.check(address, familyOf(address));

/** Takes a count of bits, or a mask such as 255.255.0.0. */
function prefixLengthOf(mask: string): number {
  if (isIP(mask) !== 4) return /^\d+$/.test(mask) ? Number(mask) : Number.NaN;
  const bits = mask.split('.').map((byte) => Number(byte).toString(2).padStart(8, '0'));
  return /^(1*)0*$/.exec(bits.join(''))?.[1].length ?? Number.NaN;
}

function networkPattern(host: string): HostPattern | undefined {
  const [base, mask, ...rest] = host.split('/');
  const addressBits = isIP(base) === 6 ? 128 : 32;
  const bits = mask === undefined ? addressBits : prefixLengthOf(mask);
  if (!isIP(base) || rest.length > 0 || !(bits <= addressBits)) return undefined;
  const network = new BlockList();
  network.addSubnet(base, bits, familyOf(base));
  const specificity = bits === addressBits ? SPECIFICITY.address : SPECIFICITY.network + bits;
  return { specificity, matches: (address) => network.check(address, familyOf(address)) };
}

function wildcardPattern(host: string): HostPattern | undefined {
  const percentSigns = host.split('%').length - 1;
  if (!ADDRESS_WITH_WILDCARDS.test(host) || !/[%_]/.test(host) || percentSigns > MAX_PERCENT_SIGNS) return undefined;
  const pattern = new RegExp(`^${host.replaceAll('.', '\\.').replaceAll('_', '.').replaceAll('%', '.*')}$`);
  // A socket that listens on both families gives an IPv4 client an IPv6 address.
  const matches = (address: string) => pattern.test(address.replace(/^::ffff:(?=\d+\.)/, ''));
  return { specificity: host.length - percentSigns, matches };
}

export function hostPattern(host: string): HostPattern {
  if (host === 'localhost') return { specificity: SPECIFICITY.localhost, matches: isLoopbackAddress };
  const pattern = (host.includes('%') ? undefined : networkPattern(host)) ?? wildcardPattern(host);
  if (pattern) return pattern;
  const forms = "'%', 'localhost', an address, '10.1.%' or '10.1.0.0/16'";
  throw notSupported(`the host '${host}' for an account: give ${forms}`);
}

/** The account as which the user logs in from the address. */
export function accountFor<T extends AccountName>(
  accounts: readonly T[],
  user: string,
  address: string,
): T | undefined {
  return accounts
    .filter((account) => account.user === user)
    .map((account) => ({ account, ...hostPattern(account.host) }))
    .filter(({ matches }) => matches(address))
    .sort((a, b) => b.specificity - a.specificity || (a.account.host < b.account.host ? -1 : 1))
    .at(0)?.account;
}
