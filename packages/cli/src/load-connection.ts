// How `quern load` reaches its server.
import { isIP } from 'node:net';
import { codeOf } from '@quern/core';
import { type Connection, createConnection, type SslOptions } from 'mysql2/promise';
import type { LoadFlags } from './load-flags.ts';
import { isLoopback } from './loopback.ts';
import { readCertificate } from './tls.ts';

/** A pipe may be silent for any time. The server cuts this down to the most that it allows. */
const READ_TIMEOUT_SECONDS = 2 ** 31;

async function sslOf({ host, tls, tlsCa }: LoadFlags, isLocal: boolean): Promise<SslOptions | undefined> {
  if (tlsCa === undefined) return (tls ?? !isLocal) ? { rejectUnauthorized: false } : undefined;
  if (tls === false) throw new Error('--tls-ca needs TLS, which --tls no turns off');
  // The driver takes any address for 'localhost'.
  if (isIP(host) && !isLocal) throw new Error('With --tls-ca, --host must be the name in the certificate');
  const [ca] = await readCertificate(tlsCa, '--tls-ca');
  return { ca, verifyIdentity: true };
}

export async function connectToServer(flags: LoadFlags): Promise<Connection> {
  const { host, port, user, passwordFile: password } = flags;
  const unreachable = (error: Error): never => {
    throw new Error(`Cannot reach a server at ${host}:${port} (${error.message}). Start one with quern serve`);
  };
  const ssl = await sslOf(flags, await isLoopback(host).catch(unreachable));
  return createConnection({ host, port, user, password, ssl }).then(
    async (connection) => {
      await connection.query(`SET net_read_timeout = ${READ_TIMEOUT_SECONDS}`);
      return connection;
    },
    (error) => {
      if (error.errno === codeOf('tlsRequired') && flags.tls === undefined)
        return connectToServer({ ...flags, tls: true });
      if ('sqlState' in error) throw error;
      if (!/SSL/.test(error.code)) return unreachable(error);
      throw new Error(`Cannot use TLS with ${host}:${port} (see --tls and --tls-ca): ${error.message}`);
    },
  );
}
