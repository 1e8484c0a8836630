import type { NodeStatus } from '../cluster/index.ts';
import type { StatementContext } from '../statements/context.ts';
import { integer, systemTable, text } from './declaration.ts';

function listNodes({ services, access }: StatementContext): readonly NodeStatus[] {
  access.rights.demand('PROCESS');
  return services.cluster.nodes();
}

export const nodes = systemTable(listNodes, {
  id: text(({ id }) => id),
  address: text(({ address }) => address),
  state: text(({ state }) => state),
  threads: integer(({ threads }) => threads),
  heartbeat_age_ms: integer(({ heartbeatAgeMs }) => heartbeatAgeMs),
  tasks: integer(({ engine }) => engine.tasks.length),
  memory_limit_bytes: integer(({ engine }) => engine.heapBytes),
  memory_used_bytes: integer(({ engine }) => engine.neededBytes),
  cache_bytes: integer(({ engine }) => engine.cachedBytes),
  spilled_bytes: integer(({ engine }) => engine.spilledBytes),
});
