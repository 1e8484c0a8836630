// Every metric is read when Prometheus asks, from numbers that the server keeps anyway.
import { AggregatorRegistry, type Registry } from 'prom-client';
import type { NodeStatus } from '../cluster/index.ts';
import type { Services } from '../statements/context.ts';
import { LATENCY_BOUNDS_SECONDS, type StatementCounts } from './statement-counts.ts';

interface Sample {
  readonly value: number;
  readonly labels: Record<string, string | number>;
  readonly metricName?: string;
}

const WORKER_STATES: readonly NodeStatus['state'][] = ['active', 'draining', 'isolated'];
const DURATION = 'quern_statement_duration_seconds';

function metric(type: 'counter' | 'gauge' | 'histogram', name: string, help: string, samples: number | Sample[]) {
  const values = typeof samples === 'number' ? [{ value: samples, labels: {} }] : samples;
  return { type, name, help, values, aggregator: 'first' };
}

const outcomesOf = ({ byKind }: StatementCounts): Sample[] =>
  [...byKind].flatMap(([kind, { outcomes }]) =>
    Object.entries(outcomes).map(([outcome, value]) => ({ value, labels: { kind, outcome } })),
  );

const durationsOf = ({ byKind }: StatementCounts): Sample[] =>
  [...byKind].flatMap(([kind, { latencies, seconds }]) => {
    let count = 0;
    const buckets = LATENCY_BOUNDS_SECONDS.map((bound, index) => {
      count += latencies[index];
      const le = Number.isFinite(bound) ? bound : '+Inf';
      return { metricName: `${DURATION}_bucket`, value: count, labels: { kind, le } };
    });
    return [
      ...buckets,
      { metricName: `${DURATION}_sum`, value: seconds, labels: { kind } },
      { metricName: `${DURATION}_count`, value: count, labels: { kind } },
    ];
  });

export function metricsOf({ activity, catalog, cluster }: Services): Registry {
  const running = activity.running();
  const queued = running.filter(({ usage }) => usage.wait === 'queued');
  const nodes = cluster.nodes();
  const byWorker = (read: (node: NodeStatus) => number): Sample[] =>
    nodes.map((node) => ({ value: read(node), labels: { worker: node.id } }));
  const workers = WORKER_STATES.map((state) => ({
    value: nodes.filter((node) => node.state === state).length,
    labels: { state },
  }));
  const metrics = [
    metric('counter', 'quern_statements_total', 'Statements that have ended.', outcomesOf(activity.counts)),
    metric('histogram', DURATION, 'How long statements took.', durationsOf(activity.counts)),
    metric('gauge', 'quern_statements_running', 'Statements that have begun and not ended.', running.length),
    metric('gauge', 'quern_statements_queued', 'Statements that wait for memory.', queued.length),
    metric('gauge', 'quern_connections', 'Sessions, over MySQL and HTTP.', activity.sessions.size),
    metric('counter', 'quern_connections_total', 'Sessions that have been opened.', activity.sessionsOpened),
    metric('counter', 'quern_commits_total', 'Entries of the commit log.', catalog.snapshot.position.sequence),
    metric('counter', 'quern_retries_total', 'Plans that were run again after a fault.', cluster.counters.retries),
    metric('counter', 'quern_workers_lost_total', 'Workers that died or fell silent.', cluster.counters.lostWorkers),
    metric('gauge', 'quern_workers', 'Workers that have joined.', workers),
    metric(
      'gauge',
      'quern_worker_tasks',
      'Plans that a worker is running.',
      byWorker(({ engine }) => engine.tasks.length),
    ),
    metric(
      'gauge',
      'quern_worker_memory_limit_bytes',
      "A worker's heap.",
      byWorker(({ engine }) => engine.heapBytes),
    ),
    metric(
      'gauge',
      'quern_worker_memory_used_bytes',
      'What statements hold of it.',
      byWorker(({ engine }) => engine.neededBytes),
    ),
    metric(
      'gauge',
      'quern_worker_cache_bytes',
      'What cached columns hold of it.',
      byWorker(({ engine }) => engine.cachedBytes),
    ),
    metric(
      'counter',
      'quern_worker_spilled_bytes_total',
      'Spilled by plans that have ended.',
      byWorker(({ engine }) => engine.spilledBytes),
    ),
    metric('gauge', 'process_resident_memory_bytes', "The coordinator's resident size.", process.memoryUsage.rss()),
    metric('gauge', 'process_start_time_seconds', 'When the coordinator started.', performance.timeOrigin / 1000),
  ];
  return AggregatorRegistry.aggregate([metrics]);
}
