// Passes connections on. A Unix socket belongs to no network namespace, so two relays with one between them join two.
import { once } from 'node:events';
import { connect, createServer, type Server } from 'node:net';

export type Endpoint = { readonly path: string } | { readonly host: string; readonly port: number };

export async function startRelay(from: Endpoint, to: Endpoint): Promise<Server> {
  const options = { noDelay: true, allowHalfOpen: true };
  const server = createServer(options, (near) => {
    const far = connect({ ...to, ...options });
    near.on('error', () => far.destroy()).pipe(far);
    far.on('error', () => near.destroy()).pipe(near);
  });
  await once(server.listen(from), 'listening');
  return server;
}

if (import.meta.main) {
  const [from, to] = process.argv.slice(2).map((text) => JSON.parse(text));
  await startRelay(from, to);
  console.log('listening');
  process.stdin.on('end', () => process.exit()).resume();
}
