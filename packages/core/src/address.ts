// HOST:PORT, with an IPv6 host in brackets.

export interface Address {
  readonly host: string;
  readonly port: number;
}

export const formatAddress = ({ host, port }: Address): string => `${host.includes(':') ? `[${host}]` : host}:${port}`;

export function splitAddress(address: string): Address {
  const colon = address.lastIndexOf(':');
  return { host: address.slice(0, colon).replace(/^\[(.*)]$/, '$1'), port: Number(address.slice(colon + 1)) };
}

export const isWildcard = (host: string): boolean => host === '0.0.0.0' || host === '::';
