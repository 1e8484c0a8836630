import { Catalog } from '@quern/catalog';
import { DEFAULT_LIMITS, type Handler, listen, type MysqlServer } from '@quern/mysql';
import { openStore, type StoreLocation } from '@quern/storage';
import type { Logger } from 'pino';
import type { Cluster } from './cluster/index.ts';
import { resolveImport } from './files/import-folder.ts';
import { Uploads } from './files/uploads.ts';
import { Session } from './session.ts';
import type { Services } from './statements/context.ts';
import { TableTurns } from './statements/table-changes.ts';
import { SERVER_VERSION } from './variables/system-variables.ts';
import { warmUp } from './warm-up.ts';

export interface CoordinatorOptions {
  readonly store: StoreLocation;
  /** Without it, SQL can read no file on the server. */
  readonly importDir?: string;
  readonly host: string;
  readonly port: number;
  readonly rootPassword?: string;
  /** Stays the caller's to close, after the coordinator. */
  readonly cluster: Cluster;
  readonly logger: Logger;
  /** How long to run queries of its own before it takes clients. */
  readonly warmUpMs?: number;
}

/** Opens the catalog, then takes MySQL clients. */
export async function startCoordinator(options: CoordinatorOptions): Promise<MysqlServer> {
  const { store, importDir, host, port, rootPassword = '', cluster, logger, warmUpMs } = options;
  const uploads = new Uploads(store.path);
  await uploads.clear();
  const catalog = await Catalog.open(openStore(store));
  const services: Services = {
    catalog,
    cluster,
    logger,
    uploads,
    turns: new TableTurns(),
    resolveImport: (name) => resolveImport(name, importDir, store.path),
  };
  // A full disk, say, must not keep the server from answering queries.
  if (warmUpMs) await warmUp(services, warmUpMs).catch((err) => logger.warn({ err }, 'the warm-up failed'));
  const handler: Handler = {
    serverVersion: SERVER_VERSION,
    passwordOf: (user) => (user === 'root' ? rootPassword : undefined),
    openSession: (client) => new Session(services, client),
  };
  try {
    const server = await listen(handler, { host, port }, DEFAULT_LIMITS);
    return { port: server.port, close: () => server.close().then(() => catalog.close()) };
  } catch (error) {
    await catalog.close();
    throw error;
  }
}
