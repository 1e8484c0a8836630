import { shownError, shownText, stateOf, visibleTo } from '../activity/processes.ts';
import type { StatementContext } from '../statements/context.ts';
import { instant, integer, milliseconds, systemTable, text } from './declaration.ts';

function listStatements(context: StatementContext) {
  const { activity, cluster } = context.services;
  const tasksById = Map.groupBy(
    cluster.nodes().flatMap(({ engine }) => engine.tasks),
    ({ queryId }): string | undefined => queryId,
  );
  const nowMs = performance.now();
  return activity
    .statements()
    .filter(visibleTo(context))
    .map((record) => {
      const tasks = record.ending ? [] : (tasksById.get(record.usage.runId) ?? []);
      const live = (key: 'heldBytes' | 'peakBytes' | 'spilledBytes') => tasks.reduce((sum, task) => sum + task[key], 0);
      return { ...record, live, elapsedMs: record.ending?.elapsedMs ?? nowMs - record.startMs };
    });
}

export const queries = systemTable(listStatements, {
  query_id: text(({ queryId }) => queryId),
  connection_id: integer(({ client }) => client.connectionId),
  user: text(({ client }) => client.user),
  host: text(({ client }) => client.host),
  database_name: text(({ database }) => database),
  kind: text(({ kind }) => kind),
  query: text(shownText),
  state: text(stateOf),
  started_at: instant(({ startedAtMs }) => startedAtMs),
  elapsed_ms: milliseconds(({ elapsedMs }) => elapsedMs),
  row_count: integer(({ usage }) => usage.rows),
  memory_bytes: integer(({ live }) => live('heldBytes')),
  peak_memory_bytes: integer(({ usage, live }) => Math.max(usage.peakMemoryBytes, live('peakBytes'))),
  spilled_bytes: integer(({ usage, live }) => usage.spilledBytes + live('spilledBytes')),
  retries: integer(({ usage }) => usage.retries),
  error_code: integer(({ ending }) => ending?.errorCode),
  error_message: text(shownError),
});
