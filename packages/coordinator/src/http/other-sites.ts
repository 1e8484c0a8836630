// A page of another site can make the user's browser send requests here, from inside the firewall or from loopback.
import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { TLSSocket } from 'node:tls';
import { HttpError } from './errors.ts';

const forbidden = (reason: string): HttpError => new HttpError(403, 'accessDenied', `Access denied: ${reason}`);

/** Nobody's DNS server can point these elsewhere. */
const isFixedName = (hostname: string): boolean =>
  hostname === 'localhost' || isIP(hostname.replace(/^\[(.*)]$/, '$1')) !== 0;

/**
 * A browser names the page's site in every POST. Under DNS rebinding that site is also the request's Host, so a name is
 * trusted only where a certificate vouches for it, or from a program that is no browser and will have to log in.
 */
export function refuseOtherSites({ headers, socket }: IncomingMessage, needsPassword: boolean): void {
  const isSecure = socket instanceof TLSSocket;
  const own = URL.parse(`${isSecure ? 'https' : 'http'}://${headers.host ?? ''}`);
  if (!own) throw new HttpError(400, 'badArguments', 'The request needs a valid Host header');
  const page = headers.origin ?? headers.referer;
  const site = headers['sec-fetch-site'] ?? 'none';
  if ((page !== undefined && URL.parse(page)?.origin !== own.origin) || (site !== 'none' && site !== 'same-origin')) {
    throw forbidden('the request comes from another web site');
  }
  if (isSecure || isFixedName(own.hostname) || (needsPassword && page === undefined)) return;
  throw forbidden(`the name '${own.hostname}' may be another site's. Use localhost, an IP address or HTTPS`);
}
