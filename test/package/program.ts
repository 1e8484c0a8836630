// A user's program. It must end by itself once its servers are closed.
import { type Server, startServer } from 'quern';

async function count({ host, httpPort }: Server): Promise<unknown> {
  const body = 'SELECT COUNT(*) AS count FROM numbers(10)';
  const response = await fetch(`http://${host}:${httpPort}/query`, { method: 'POST', body });
  return (await response.json()).rows;
}

const servers = await Promise.all([
  startServer({ data: 'first', memory: '512M' }),
  startServer({ data: 'second', memory: 2 ** 29, workers: 2 }),
]);
const answers = await Promise.all(servers.map(count));
await Promise.all(servers.map((server) => server.close()));
// @ts-expect-error The number of threads is a number.
const refusal = await startServer({ threads: 'many' }).catch((error: Error) => error.message);
console.log(JSON.stringify({ answers, refusal }));
