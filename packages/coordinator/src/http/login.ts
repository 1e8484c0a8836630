import type { IncomingMessage } from 'node:http';
import { TLSSocket } from 'node:tls';
import type { Client } from '@quern/mysql';
import type { Services } from '../statements/context.ts';
import { HttpError } from './errors.ts';
import { refuseOtherSites } from './other-sites.ts';

export interface HttpAccess {
  /** Whether the port can be reached only from this machine. */
  readonly isLoopback: boolean;
  readonly requiresTls: boolean;
}

/** A request without credentials is root's without a password, as with the `mysql` client on a new server. */
function credentialsOf({ headers: { authorization } }: IncomingMessage): { user: string; password: string } {
  if (authorization === undefined) return { user: 'root', password: '' };
  const pair = Buffer.from(/^Basic +(\S+)$/i.exec(authorization)?.[1] ?? '', 'base64').toString();
  const colon = pair.indexOf(':');
  if (colon < 0) throw new HttpError(401, 'accessDenied', 'Access denied: send a user and a password as HTTP Basic');
  return { user: pair.slice(0, colon), password: pair.slice(colon + 1) };
}

export function demandTls({ socket }: IncomingMessage, { requiresTls }: HttpAccess): void {
  if (!requiresTls || socket instanceof TLSSocket) return;
  throw new HttpError(403, 'tlsRequired', 'This server takes only HTTPS, on the same port (--require-tls)');
}

export async function logIn(
  request: IncomingMessage,
  access: HttpAccess,
  { accounts }: Services,
): Promise<Omit<Client, 'connectionId'>> {
  const { socket } = request;
  const { remoteAddress: host = '', remotePort: port = 0 } = socket;
  const { user, password } = credentialsOf(request);
  refuseOtherSites(request, !access.isLoopback && password !== '');
  const cipher = socket instanceof TLSSocket ? socket.getCipher() : undefined;
  demandTls(request, access);
  const { accountId } = await accounts.authenticate({ user, password, host, isSecure: cipher !== undefined });
  const tls = cipher && { cipher: cipher.name, version: cipher.version };
  return { accountId, user, host, port, tls, foundRows: false, disconnect: () => socket.destroy() };
}
