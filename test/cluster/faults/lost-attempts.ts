// Loaded into a server with --import. Each query's first attempt does all of its work, and is then lost with a worker.
import { isMainThread } from 'node:worker_threads';

if (isMainThread && process.argv.includes('serve')) {
  const { QuernError } = await import('@quern/core');
  const { loadRemoteCluster } = await import('@quern/coordinator');
  const { prototype } = (await loadRemoteCluster()).RemoteCluster;
  const { execute } = prototype;
  const owedRetry = new WeakSet<AbortSignal>();
  prototype.execute = async function (query, onResult, signal) {
    if (owedRetry.delete(signal)) return execute.call(this, query, onResult, signal);
    // Rows that could not be taken back would have been held until the end.
    await execute.call(this, query, query.holdsRows ? async () => {} : onResult, signal);
    owedRetry.add(signal);
    throw new QuernError('workerLost', 'Lost a worker at the last moment');
  };
}
