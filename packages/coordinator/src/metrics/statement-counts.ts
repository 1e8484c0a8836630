// Plain numbers, so that no statement waits for the library of metrics to load or to hash labels.
import type { StatementOutcome } from '../activity/client-statement.ts';

export const LATENCY_BOUNDS_SECONDS = [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 300, Number.POSITIVE_INFINITY];

/** MySQL's default for long_query_time. */
const SLOW_SECONDS = 10;

interface KindCounts {
  readonly outcomes: Record<StatementOutcome, number>;
  /** How many took more than the bound before, and at most this one. */
  readonly latencies: number[];
  seconds: number;
}

export class StatementCounts {
  readonly byKind = new Map<string, KindCounts>();
  total = 0;
  slowCount = 0;

  add(kind: string, outcome: StatementOutcome, elapsedMs: number): void {
    const counts = this.byKind.get(kind) ?? this.addKind(kind);
    const seconds = elapsedMs / 1000;
    this.total++;
    if (seconds > SLOW_SECONDS) this.slowCount++;
    counts.outcomes[outcome]++;
    counts.latencies[LATENCY_BOUNDS_SECONDS.findIndex((bound) => seconds <= bound)]++;
    counts.seconds += seconds;
  }

  private addKind(kind: string): KindCounts {
    const outcomes = { finished: 0, failed: 0, cancelled: 0, 'timed out': 0 };
    const counts = { outcomes, latencies: LATENCY_BOUNDS_SECONDS.map(() => 0), seconds: 0 };
    this.byKind.set(kind, counts);
    return counts;
  }
}
