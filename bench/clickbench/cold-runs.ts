// ClickBench's method: before each query, restart the engines and drop the page cache.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import type { Query } from '../queries.ts';
import { DEFAULT_SETTINGS, type Engines, type Lap, race } from '../race.ts';
import { startLapTable } from '../report.ts';

export interface ColdRuns {
  readonly laps: readonly Lap[];
  /** Why the first runs were warmer than ClickBench's rules ask, if they were. */
  readonly caveat?: string;
}

/** ClickBench's driver finds a server down just after it starts it, and looks again this much later. */
const CHECK_INTERVAL_MS = 1000;

/** Returns why it could not: this takes Linux and root. */
function dropPageCache(): string | undefined {
  try {
    execFileSync('sync');
    writeFileSync('/proc/sys/vm/drop_caches', '3');
    return undefined;
  } catch (error) {
    return `both engines were restarted, but the page cache could not be dropped (${error})`;
  }
}

export async function runCold(
  queries: readonly Query[],
  engines: Engines,
  { canRestart, keepPageCache }: { canRestart: boolean; keepPageCache: boolean },
): Promise<ColdRuns> {
  let caveat: string | undefined;
  if (keepPageCache) caveat = 'both engines were restarted, but the page cache was kept';
  if (!canRestart)
    caveat = 'neither engine was restarted and the page cache was kept, as the cluster was already running';
  const printLap = startLapTable(queries, DEFAULT_SETTINGS);
  const laps: Lap[] = [];
  for (const query of queries) {
    if (canRestart) await Promise.all([engines.quern.stop(), engines.duckdb.stop()]);
    caveat ??= dropPageCache();
    if (canRestart) await engines.quern.start().then(() => setTimeout(CHECK_INTERVAL_MS));
    const lap = await race(query, engines, DEFAULT_SETTINGS);
    printLap(lap);
    laps.push(lap);
  }
  return { laps, caveat };
}
